"""Loaded once by the process from which every test's commands are forked.

dbt's first parse in a process spends seconds on generating code and on reading its own macros. Done here, each
command inherits the result. dbt keeps what it read by the text, so a changed macro is read again.
"""

import tempfile
from pathlib import Path

from dbt_common.tests import enable_test_caching

from crossfoot.project import scaffold
from crossfoot.project.dbt import Dbt
from crossfoot.project.project import Project

enable_test_caching()
with tempfile.TemporaryDirectory() as folder:
    root = Path(folder, "books")
    scaffold.init(root, example=False)
    # The static parser starts threads, for which a forked process would wait for ever.
    settings = root / "dbt_project.yml"
    settings.write_text(settings.read_text().replace("flags:\n", "flags:\n  static_parser: false\n"))
    for _ in ("afresh", "from its cache"):
        Dbt(Project(root), root / "warehouse")
