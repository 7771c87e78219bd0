"""Loaded once by the process from which every test's commands are forked.

dbt's first parse in a process spends seconds on generating code and on reading its own macros. Done here, each
command inherits the result. dbt keeps what it read by the text, so a changed macro is read again.
"""

import importlib
import tempfile

from dbt_common.tests import enable_test_caching

from crossfoot.cli import COMMANDS
from crossfoot.dbt_bridge.invocation import Dbt
from crossfoot.dbt_bridge.project import Project
from harness import Sandbox, column, dataset

for module in COMMANDS.values():
    importlib.import_module(f"crossfoot.cli.{module}")
enable_test_caching()
with tempfile.TemporaryDirectory() as folder:
    sandbox = Sandbox(folder)
    root = sandbox.root
    # The static parser starts threads, for which a forked process would wait for ever.
    settings = root / "dbt_project.yml"
    settings.write_text(settings.read_text().replace("flags:\n", "flags:\n  static_parser: false\n"))
    tested = {"name": "id", "data_tests": ["not_null"]}
    sandbox.feed("shop", dataset("sales", [column("id") | tested]))
    sandbox.current("shop", "sales")
    sandbox.write("tests/passes.sql", "select 1 where false")
    sandbox.write("models/sales.yml", {"models": [{"name": "sales", "columns": [tested]}]})
    for _ in ("afresh", "from its cache"):
        Dbt(Project(root), root / "warehouse")
