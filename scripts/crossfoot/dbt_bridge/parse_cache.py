"""dbt's parse cache saves seconds a run, and must never stand in for what a file says today."""

import contextlib
import re
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dbt.artifacts.resources.base import FileHash
from dbt.parser import read_files
from dbt.parser.manifest import ManifestLoader
from dbt.parser.partial import PartialParsing

from crossfoot.dbt_bridge.replacing import replaced

FILE = "partial_parse.msgpack"
READS_THE_CLOCK = re.compile(r"run_started_at|modules\.datetime")
# These read it too, but never for a config.
KNOWN_PACKAGES = ("crossfoot", "dbt", "dbt_postgres")


def borrow(source: Path, folder: Path) -> None:
    if not (folder / FILE).exists():
        with contextlib.suppress(OSError):
            # Not its mode: dbt writes to the copy, and a monitor may be given a home that is read-only.
            shutil.copyfile(source / FILE, folder / FILE)


@contextlib.contextmanager
def whole_or_not_at_all() -> Iterator[None]:
    """The cache is used only where nothing has changed. dbt's patching of it can lose a test's `severity`."""
    load, update = read_files.load_source_file, ManifestLoader.safe_update_project_parser_files_partially

    def load_afresh(path: Any, kind: Any, project_name: str, saved_files: Any) -> Any:
        # dbt does not open a YAML file whose time is unchanged, and a deployment may give every file one time.
        path.modification_time = max(path.modification_time, Path(path.absolute_path).stat().st_ctime)
        file: Any = load(path, kind, project_name, saved_files)
        # A config that is worked out from the date would stay as it was on the day of the first parse.
        if file and project_name not in KNOWN_PACKAGES and READS_THE_CLOCK.search(file.contents or ""):
            file.checksum = FileHash.from_contents(secrets.token_hex())
        return file

    def reuse_if_unchanged(loader: Any, files: Any) -> Any:
        if loader.saved_manifest and not PartialParsing(loader.saved_manifest, loader.manifest.files).skip_parsing():
            loader.saved_manifest = None
        return update(loader, files)

    with (
        replaced(read_files, "load_source_file", load_afresh),
        replaced(ManifestLoader, "safe_update_project_parser_files_partially", reuse_if_unchanged),
    ):
        yield
