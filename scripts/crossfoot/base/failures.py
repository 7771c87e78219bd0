"""The failure codes, their classes and exit codes, and the errors that end a command."""

from collections.abc import Iterable
from dataclasses import dataclass

# In order of precedence: a run with several classes exits with the first.
CLASSES: dict[str, tuple[str, ...]] = {
    "transfer": (
        "MANIFEST_INVALID",
        "FILE_MISSING",
        "DIGEST_MISMATCH",
        "ROW_COUNT_MISMATCH",
        "SEQUENCE_GAP",
        "DELIVERY_CHANGED",
        "DELIVERY_OUT_OF_ORDER",
        "FILE_UNREAD",
    ),
    "data": (
        "SCHEMA_MISMATCH",
        "VALUE_INVALID",
        "KEY_MISSING",
        "DUPLICATE_KEY",
        "VERSION_REGRESSION",
        "VERSION_CONFLICT",
        "EMPTY_DATASET",
        "ROW_COUNT_OUT_OF_BAND",
        "CONTROL_MISMATCH",
        "DATA_WITHOUT_CONTROL",
        "CONTROL_WITHOUT_DATA",
        "BALANCE_BREAK",
        "OVERLAP_MISMATCH",
        "GATE_FAILED",
    ),
    "pipeline": (
        "STORE_ALTERED",
        "UNGUARDED_READ",
        "ROLL_FORWARD_BREAK",
        "READBACK_MISMATCH",
        "BUILD_INCOMPLETE",
        "ENGINE_ERROR",
    ),
}
CLASS_OF = {code: name for name, codes in CLASSES.items() for code in codes}
EXIT_CODES = {"transfer": 3, "data": 1, "pipeline": 4}
# Published, but without a feed that was rejected.
HELD_EXIT_CODE = 5
ALLOWABLE = (
    "DELIVERY_OUT_OF_ORDER",
    "SEQUENCE_GAP",
    "ROW_COUNT_OUT_OF_BAND",
    "EMPTY_DATASET",
    "BALANCE_BREAK",
    "OVERLAP_MISMATCH",
)


@dataclass(frozen=True)
class Failure:
    """One reason why a run is blocked."""

    code: str
    message: str
    dataset: str | None = None
    feed: str | None = None
    delivery: str | None = None
    subject: str = ""
    """What failed within the delivery (a file, a line and column), so that it is one exception from run to run."""

    @property
    def failure_class(self) -> str:
        return CLASS_OF[self.code]


def exit_code(failures: Iterable[Failure]) -> int:
    found = {failure.failure_class for failure in failures}
    return next((code for name, code in EXIT_CODES.items() if name in found), 0)


class CrossfootError(Exception):
    """Ends a command with a message and no traceback."""

    exit_code = 2


class UsageError(CrossfootError):
    """A wrong call or declaration."""


class RefusedError(CrossfootError):
    """A well-formed request that the recorded state does not permit."""

    exit_code = 1


class EngineError(CrossfootError):
    """The database or the disk failed."""

    exit_code = 4


class LockHeldError(CrossfootError):
    """Another run holds the lock."""

    exit_code = 75
