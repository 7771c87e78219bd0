"""Which of an inbox's files make one delivery, by their names alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from crossfoot.base.written_dates import last_period_in
from crossfoot.declarations.feeds import Feed
from crossfoot.intake.checksums import TELLING_NAME
from crossfoot.intake.file_names import AGAIN, PART, missing_part_among
from crossfoot.intake.manifest import belongs, plain_name
from crossfoot.intake.sources.inbox.places import Listed

AFTER_A_DATE = re.compile(r"(?<=20\d\d)([-_.]?\d\d[-_.]?\d\d)[T_ .-]*(\d[\d_.:-]*)", re.IGNORECASE)


@dataclass
class Batch:
    files: list[Listed]
    checksums: list[Listed] = field(default_factory=list)
    """Those that may speak for its files."""
    manifest: Listed | None = None
    waits_for: str | None = None
    is_arriving: bool = False
    """Whether time alone will end its wait."""


def is_a_checksum(name: str) -> bool:
    path = PurePosixPath(name.lower())
    # That is as often a report, whose rows would then go unread.
    if path.name.endswith("digest.txt"):
        return False
    return bool(TELLING_NAME.search(path.name) or re.match(r"(md5|sha\d+|check)sums?(?![a-z])", path.name))


def is_a_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def parts_of(feed: Feed) -> dict[str, str | None]:
    """What each delivery needs, with its `files`. Controls come first, since a dataset's pattern may take in theirs."""
    controls = {c.resource: c.files for dataset in feed.datasets for c in dataset.controls if c.resource}
    return controls | {dataset.name: dataset.files for dataset in feed.datasets}


def part_for(parts: Mapping[str, str | None], name: str) -> str | None:
    """With no `files`, `fees_2026-09-14.csv` is for `fees`."""
    undated = plain_name(re.sub(r"^[\d\W_]+|[\d\W_]+$", "", stem_of(name)))
    named = (part for part, files in parts.items() if not files and plain_name(part) == undated)
    claiming = (part for part, files in parts.items() if belongs(_stem(name), name, part, files))
    return next(named, None) or next(claiming, None)


def stem_of(name: str) -> str:
    """Without any mark of a second copy."""
    return AGAIN.sub("", _stem(name))


def _stem(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".gz")).stem


def tag_of(name: str) -> str:
    """The period or else the numbers in a name, which the files of one delivery share."""
    stem = PART.sub("", re.sub(r"(?i)md5|sha-?\d+", "", stem_of(name)))
    return str(last_period_in([stem]) or "-".join(re.findall(r"\d+", stem)))


def grouped(feed: Feed, new: Sequence[Listed], fellows: Mapping[str, list[Listed]]) -> Iterator[Batch]:
    """`fellows` has, for the stem of each file that was taken, the others of its delivery that are still there."""
    parts, groups = parts_of(feed), defaultdict(list)
    comes_in_sets = len(parts) > 1 or any(dataset.mode == "snapshot" for dataset in feed.datasets)
    for file in sorted(new, key=lambda each: (each.modified, each.name)):
        if not is_a_zip(file.name) and (comes_in_sets or PART.search(stem_of(file.name))):
            groups[file.path.parent, tag_of(file.name)].append(file)
        else:
            yield Batch([file])
    for (_, tag), group in groups.items():
        for files in _apart(feed, group):
            # A correction of one file comes with the rest as they were. An undated one may be the next day's.
            stems = {stem_of(file.name) for file in files}
            kept = {stem_of(each.name): each for stem in stems for each in fellows.get(stem, ()) if tag}
            files += [file for stem, file in kept.items() if stem not in stems]
            lacking = sorted(parts.keys() - {part_for(parts, file.name) for file in files})
            waits_for = (
                f"its file of {lacking[0]}" if lacking else missing_part_among(map(_stem, (f.name for f in files)))
            )
            yield Batch(files, waits_for=waits_for)


def _apart(feed: Feed, files: list[Listed]) -> list[list[Listed]]:
    """One day may bring several deliveries. Each has a control of its own or, with none, repeats a name."""
    parts = parts_of(feed)
    first = next(iter(parts))
    controls = [file for file in files if part_for(parts, file.name) == first]
    if len(controls) > 1 and len(parts) > len(feed.datasets):
        by_control: dict[Listed, list[Listed]] = {control: [control] for control in controls}
        for file in (each for each in files if each not in by_control):
            by_control[max(controls, key=lambda each: SequenceMatcher(a=each.name, b=file.name).ratio())].append(file)
        return list(by_control.values())
    rounds: list[dict[str, Listed]] = []
    for file in files:
        untimed = AFTER_A_DATE.sub(lambda match: match[1] if len(match[2]) > 3 else match[0], stem_of(file.name))
        if all(untimed in each for each in rounds):
            rounds.append({})
        next(each for each in rounds if untimed not in each)[untimed] = file
    return [list(each.values()) for each in rounds]


class Checksums:
    """An inbox's checksum files, by what their names say that they are of."""

    def __init__(self, files: Sequence[Listed]) -> None:
        self._beside: dict[PurePosixPath, list[Listed]] = defaultdict(list)
        self._lists: dict[tuple[PurePosixPath, str], list[Listed]] = defaultdict(list)
        for file in files:
            if is_a_checksum(file.name):
                self._beside[file.path.with_suffix("")].append(file)
                if not is_a_sidecar(file.name):
                    self._lists[file.path.parent, tag_of(file.name)].append(file)

    def beside(self, file: Listed) -> list[Listed]:
        return self._beside.get(file.path, []) + self._beside.get(file.path.with_suffix(""), [])

    def of(self, files: Sequence[Listed]) -> list[Listed]:
        lists = (self._lists.get((file.path.parent, tag), []) for file in files for tag in ("", tag_of(file.name)))
        return list(dict.fromkeys(each for found in (*map(self.beside, files), *lists) for each in found))


def is_a_sidecar(name: str) -> bool:
    """`fees.csv.sha256` is named for one file. `SHA256SUMS` and `checksums.md5` are lists."""
    return not is_a_checksum(PurePosixPath(name).stem)
