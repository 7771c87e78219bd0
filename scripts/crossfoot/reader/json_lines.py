"""JSON Lines. Python parses it, because DuckDB would pass each number through a float."""

import json
from collections import Counter
from collections.abc import Iterator

from crossfoot.reader.files import UnreadableError
from crossfoot.reader.grids import TEXT, TYPED, Grid, Request, Row, check_width, spool
from crossfoot.reader.headers import Header
from crossfoot.reader.text import decode


class Number(str):
    """A number as the file wrote it."""


class Members(list[tuple[str, object]]):
    """An object, with any repeated key kept."""


def split(request: Request) -> Grid:
    text = decode(request.path, request.dialect.encoding, request.scratch)
    parse = json.JSONDecoder(
        parse_float=Number, parse_int=Number, parse_constant=Number, object_pairs_hook=Members
    ).decode
    places: dict[str, int] = {}

    def row(number: int, line: str) -> Row:
        members = parse(line)
        if not isinstance(members, Members):
            raise UnreadableError("not a JSON object; JSON Lines has one object on each line", number)
        indexes = [places.setdefault(key, len(places)) for key, _ in members]
        check_width(len(places), number)
        if len(set(indexes)) < len(indexes):
            repeated = Counter(key for key, _ in members).most_common(1)[0][0]
            raise UnreadableError(f"the key `{repeated[:80]}` appears twice", number)
        width = max(indexes, default=0) + 1
        cells, kinds = [""] * width, [TEXT] * width
        for index, (_, value) in zip(indexes, members, strict=True):
            if isinstance(value, str):
                cells[index] = value
                if type(value) is Number:
                    kinds[index] = TYPED
            elif value is not None:
                cells[index] = _written(value)
        return number, cells, "".join(kinds)

    def rows() -> Iterator[Row]:
        with text.open() as stream:
            for number, line in enumerate(stream, 1):
                try:
                    if line.strip():
                        yield row(number, line)
                except json.JSONDecodeError as error:
                    cause = f"not JSON ({error.msg}: character {error.pos + 1})"
                    raise UnreadableError(f"{cause}; JSON Lines has one object on each line", number) from None
                except RecursionError:
                    raise UnreadableError("the JSON is nested too deeply", number) from None

    width = spool(request, rows())
    return Grid(Header(list(places)), width, kinds=None)


def _written(value: object) -> str:
    if isinstance(value, Members):
        return "{" + ",".join([f"{_written(key)}:{_written(member)}" for key, member in value]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([_written(item) for item in value]) + "]"
    return str(value) if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)
