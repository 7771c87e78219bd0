"""A file's own text inside a message."""

from collections.abc import Sequence


def quoted(text: str) -> str:
    """Short, on one line, and harmless on a terminal."""
    shown = "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text[:80])
    return f"`{shown}{'...' if len(text) > 80 else ''}`"


def listed(texts: Sequence[str], joint: str = ", ") -> str:
    return joint.join(map(quoted, texts[:30])) + (f" and {len(texts) - 30} more" if len(texts) > 30 else "")
