"""No data file goes unread without a word: it is a dataset's, it is ignored by name, or it blocks."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from crossfoot.base.failures import Failure
from crossfoot.declarations.feeds import Feed
from crossfoot.intake import transfer
from crossfoot.intake.feed_receipt import Intake, Receipt, first_few
from crossfoot.intake.history import Delivery
from crossfoot.intake.manifest import belongs
from crossfoot.intake.reader import DeliveredFile
from crossfoot.intake.reader.resembling import resembles
from crossfoot.intake.transfer import LEFT_BY_PROGRAMS

# Rows in these cannot be looked at, so they may be anyone's.
CLOSED_FORMATS = ("xls", "xlsb", "ods", "zip", "tar", "tgz", "bz2", "xz", "zst", "7z", "rar", "gpg", "pgp")
NOT_DATA = re.compile(r"|md|rst|txt|log|ini|pdf|docx?|html?|png|jpe?g|sh|py|sql|ya?ml|done|ok|lock|md5|sha\d+|sig")
A_CONTROL = re.compile(
    r"\.(ctl|ctrl|cnt|trl)$|(?<![a-z])(controls?|ctrl|trailer|totals)(?![a-z]).*\.(csv|txt|json|xml)$"
)
STILL_ARRIVING = ("part", "filepart", "crdownload", "tmp")
OR_IGNORE = "or, if it is not data, name it in the feed's `ignore`"
CLAIM_IT = f"Match it with a dataset's or a control's `files` {OR_IGNORE}"


def is_ignored(feed: Feed, path: str) -> bool:
    spellings = (path.lower(), PurePosixPath(path).name.lower())
    return any(fnmatchcase(spelling, pattern.lower()) for pattern in feed.ignore for spelling in spellings)


def check_loose_files(intake: Intake, receipt: Receipt) -> None:
    """Those that lie beside the deliveries' folders."""
    feed, folder = receipt.feed, intake.folder(receipt.feed)
    names = sorted(path.name for path in folder.iterdir() if path.is_file() and not LEFT_BY_PROGRAMS.match(path.name))
    harmless = []
    for name in _to_account_for(feed, names):
        if NOT_DATA.fullmatch(_extension(name)) and not likeness_of(intake, feed, folder, name):
            harmless.append(name)
            continue
        problem = f"{name} lies in {feed.deliveries}, in no delivery's folder, so it would never be read"
        remedy = f"Move it to a folder of its own and `crossfoot pack` that {OR_IGNORE}"
        receipt.fail(None, Failure("FILE_UNREAD", f"{problem}. {remedy}", subject=name))
    if harmless:
        receipt.note("unlisted", f"{first_few(harmless)} in {feed.deliveries} belongs to no delivery, and is not read")


def check_unlisted_files(intake: Intake, receipt: Receipt, folder: Path, delivery: Delivery) -> list[str]:
    """Those in a delivery's folder that its manifest does not list. Returns the ones that are not data."""
    harmless = []
    unlisted = [name for name in transfer.data_files(folder) if name not in delivery.files]
    for name in _to_account_for(receipt.feed, unlisted):
        if likeness := likeness_of(intake, receipt.feed, folder, name):
            problem = f"{name} {likeness}, and the manifest does not list it. Deliver it with a manifest {OR_IGNORE}"
            receipt.fail(folder.name, Failure("FILE_UNREAD", problem, subject=name))
        else:
            harmless.append(name)
    return harmless


def check_unclaimed_files(intake: Intake, receipt: Receipt, delivery: str, files: Iterable[DeliveredFile]) -> None:
    """Those that a manifest lists, and that are no dataset's and no control's."""
    harmless = []
    for file in files:
        if likeness := _likeness_of_content(intake, receipt.feed, file):
            problem = f"{file.name} {likeness}, and no dataset claims it. {CLAIM_IT}"
            receipt.fail(delivery, Failure("FILE_UNREAD", problem, subject=file.name))
        else:
            harmless.append(file.name)
    if harmless:
        receipt.note("unused", f"{first_few(harmless)} arrived intact, and no dataset reads it")


def _to_account_for(feed: Feed, names: Iterable[str]) -> list[str]:
    return [name for name in names if is_to_be_accounted_for(feed, name)]


def is_to_be_accounted_for(feed: Feed, name: str) -> bool:
    return not is_ignored(feed, name) and _extension(name) not in STILL_ARRIVING


def _extension(name: str) -> str:
    return DeliveredFile(Path(), name).extension


def likeness_of(intake: Intake, feed: Feed, folder: Path, name: str) -> str | None:
    """Why a file that no manifest describes may hold a dataset's rows."""
    for dataset in feed.datasets:
        if not NOT_DATA.fullmatch(_extension(name)) and belongs("", name, dataset.name, dataset.files):
            return f"is named like a file of {dataset.name}"
    # The reader takes a file's folder for scratch space, and the sender's must stay as it is.
    with TemporaryDirectory(dir=intake.scratch) as scratch:
        link = Path(scratch, "file")
        link.symlink_to((folder / name).resolve())
        return _likeness_of_content(intake, feed, DeliveredFile(link, name))


def _likeness_of_content(intake: Intake, feed: Feed, file: DeliveredFile) -> str | None:
    if file.extension in CLOSED_FORMATS:
        return f"is a {file.extension} file, which may hold rows"
    for dataset in feed.datasets:
        if resembles(intake.db, file, dataset, intake.schema):
            return f"has the columns of {dataset.name}"
    # Nobody looks at what an inbox brings, so the sender's proof must not lie unread beside its data.
    if feed.inbox and A_CONTROL.search(PurePosixPath(file.name).name.lower()):
        return "is named like the sender's control"
    return None
