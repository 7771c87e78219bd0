"""dbt's parse cache saves seconds a run, and must never stand in for what a file says today."""

import contextlib
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

from dbt.artifacts.resources.base import FileHash
from dbt.parser import read_files

FILE = "partial_parse.msgpack"
READS_THE_CLOCK = re.compile(r"run_started_at|modules\.datetime")
# These read it too, but never for a config.
KNOWN_PACKAGES = ("crossfoot", "dbt", "dbt_postgres")


def borrow(source: Path, folder: Path) -> None:
    if not (folder / FILE).exists():
        with contextlib.suppress(OSError):
            # Not its mode: dbt writes to the copy, and a monitor may be given a home that is read-only.
            shutil.copyfile(source / FILE, folder / FILE)


def parse(folder: Path, invoke: Callable[[], Any]) -> Any:
    """dbt's result. A partial parse loses what a YAML file says of singular tests, so such a project keeps no cache."""
    cache = folder / FILE
    was_cached = cache.exists()
    with _kept_current():
        result = invoke()
    if result.success and any(map(_describes_singular_tests, result.result.files.values())):
        cache.unlink(missing_ok=True)
        return parse(folder, invoke) if was_cached else result
    return result


def _describes_singular_tests(file: Any) -> bool:
    return bool(getattr(file, "dict_from_yaml", {}).get("data_tests"))


@contextlib.contextmanager
def _kept_current() -> Iterator[None]:
    load = read_files.load_source_file

    def load_afresh(path: Any, kind: Any, project_name: str, saved_files: Any) -> Any:
        # dbt does not open a YAML file whose time is unchanged, and a deployment may give every file one time.
        path.modification_time = max(path.modification_time, Path(path.absolute_path).stat().st_ctime)
        file: Any = load(path, kind, project_name, saved_files)
        # A config that is worked out from the date would stay as it was on the day of the first parse.
        if project_name not in KNOWN_PACKAGES and READS_THE_CLOCK.search(file.contents or ""):
            file.checksum = FileHash.from_contents(secrets.token_hex())
        return file

    with patch.object(read_files, "load_source_file", load_afresh):
        yield
