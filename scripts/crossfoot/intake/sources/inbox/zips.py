"""A zip, unpacked within the reader's limits."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from crossfoot.intake.manifest import is_inside
from crossfoot.intake.reader import limits
from crossfoot.intake.reader.files import UnreadableError


def unpack(path: Path, folder: Path) -> None:
    """A folder that holds all of its files is left out."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [each for each in archive.infolist() if not each.is_dir() and "__MACOSX/" not in each.filename]
            names = [each.filename.replace("\\", "/") for each in members]
            _require_within_limits(path, members, names)
            tops = {name.partition("/")[0] if "/" in name else "" for name in names}
            for member, name in zip(members, names, strict=True):
                target = folder / PurePosixPath(name).relative_to(min(tops) if len(tops) == 1 else "")
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, target.open("xb") as copy:
                    shutil.copyfileobj(source, copy)
    except (FileExistsError, NotADirectoryError):
        raise UnreadableError("it holds two files of one name") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise UnreadableError(f"it is damaged or cut short ({error})") from None


def _require_within_limits(path: Path, members: list[zipfile.ZipInfo], names: list[str]) -> None:
    if len(members) > limits.ZIPPED_FILES:
        raise UnreadableError(f"it holds over {limits.ZIPPED_FILES:,} files, which is the limit")
    # zipfile never gives more of a member than its stated size.
    if sum(each.file_size for each in members) > max(
        limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * path.stat().st_size
    ):
        raise UnreadableError(f"it unpacks to over {limits.UNPACKED_RATIO} times its size, which is the limit")
    if not all(map(is_inside, names)):
        raise UnreadableError("it names a file outside itself")
    if any(each.flag_bits & 1 for each in members):
        raise UnreadableError("it has a password")
