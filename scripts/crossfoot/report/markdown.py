"""A document as Markdown, in which data stays text: it makes no markup, link or mention."""

import re
from collections.abc import Iterable

from crossfoot.report.document import (
    Block,
    Bullets,
    Cell,
    Command,
    Document,
    Fold,
    Heading,
    Link,
    Table,
    Text,
    Trend,
    as_text,
    printable,
)

# An underscore inside a word is never emphasis, and names are full of them.
MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])")
LINE_START = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=]+(?:\s|$)))")
# GitHub links these after it has undone backslashes, so an invisible joiner breaks them up.
AUTOMATIC_LINK = re.compile(r"(@|#(?=\d)|:(?=//)|www(?=\.))", re.IGNORECASE)


def escape(text: str) -> str:
    unlinked = AUTOMATIC_LINK.sub("\\1\u2060", printable(text).strip())
    return LINE_START.sub(r"\1\\", MARKUP.sub(r"\\\g<0>", unlinked))


def as_markdown(document: Document) -> str:
    parts = [f"# {escape(document.verdict.text)}", escape(document.byline), escape(document.verdict.note)]
    parts += [*_blocks(document.lead), " · ".join(_blocks(document.links))]
    if document.tiles:
        parts.append(_table(Table([label for label, _ in document.tiles], [[value for _, value in document.tiles]])))
    for section in document.sections:
        parts += [f"## {escape(section.title)}", *_blocks(section.blocks)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _inline(cell: Cell) -> str:
    value = as_text(cell)
    text = escape(value.text)
    if text and (value.strong or value.tone == "bad"):
        text = f"**{text}**"
    return f"{text} ({escape(value.note)})" if value.note else text


def _blocks(blocks: Iterable[Block]) -> list[str]:
    return [_block(block) for block in blocks]


def _block(block: Block) -> str:
    match block:
        case Text():
            return _inline(block)
        case Link():
            return f"[{escape(block.text)}]({block.address})"
        case Heading():
            return f"### {escape(block.text)}"
        case Bullets():
            return "\n".join(f"- {_inline(item)}" for item in block.items)
        case Command():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.line))])
            return f"{fence}sh\n{printable(block.line, None)}\n{fence}"
        case Table():
            return _table(block)
        case Trend():
            ends = (f"{figure} on {when}" for when, figure, _ in (block.points[0], *block.points[1:][-2:]))
            which = ", of which the first and the last two" if len(block.points) > 3 else ""
            return escape(f"{block.title}{which}: {', then '.join(ends)}.")
        case Fold():
            return "\n\n".join([f"### {_inline(block.title)}", *_blocks(block.blocks)])


def _table(table: Table) -> str:
    lines = [
        [escape(heading) for heading in table.headings],
        ["---:" if heading in table.numbers else "---" for heading in table.headings],
        *([_inline(cell) for cell in row] for row in table.rows),
    ]
    text = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return text + (f"\n\nShowing {len(table.rows):,} of {table.total:,}." if table.total > len(table.rows) else "")
