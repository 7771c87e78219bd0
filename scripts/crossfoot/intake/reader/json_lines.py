"""JSON Lines. Python parses it, because DuckDB would pass each number through a float."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from crossfoot.intake.reader.files import UnreadableError
from crossfoot.intake.reader.grids import TEXT, TYPED, Grid, Request, Row, check_width, spool
from crossfoot.intake.reader.headers import Header
from crossfoot.intake.reader.text import decode

MOST_LAYOUTS = 100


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
    # Most lines have texts and numbers under the same keys, and are their own cells. This holds their kinds.
    plain_layouts: dict[object, str] = {}

    # frictionless-py writes an array of names, and then an array for each row.
    names: list[str] = []

    def row(number: int, members: object) -> Row:
        if names:
            if (
                not isinstance(members, list)
                or isinstance(members, Members)
                or len(members) != len(names)
                or members == names
            ):
                raise UnreadableError(f"not an array of {len(names)} values, as the first line promises", number)
            members = Members(zip(names, members, strict=True))
        if not isinstance(members, Members):
            raise UnreadableError("not a JSON object; JSON Lines has one object on each line", number)
        keys, values = zip(*members, strict=True) if members else ((), ())
        layout = keys, tuple(map(type, values))
        if layout in plain_layouts:
            return number, list(values), plain_layouts[layout]
        indexes = [places.setdefault(key, len(places)) for key in keys]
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
        if cells == list(values) and indexes == list(range(width)) and len(plain_layouts) < MOST_LAYOUTS:
            plain_layouts[layout] = "".join(kinds)
        return number, cells, "".join(kinds)

    def rows() -> Iterator[Row]:
        with text.open() as stream:
            for number, line in enumerate(stream, 1):
                try:
                    if not line.strip() or request.dialect.is_comment(number, line):
                        continue
                    value = parse(line)
                    if not places and request.dialect.has_header and _is_header(value):
                        names.extend(value)
                        places.update({name: index for index, name in enumerate(dict.fromkeys(names))})
                    else:
                        yield row(number, value)
                except json.JSONDecodeError as error:
                    cause = f"not JSON ({error.msg}: character {error.pos + 1})"
                    raise UnreadableError(f"{cause}; JSON Lines has one object on each line", number) from None
                except RecursionError:
                    raise UnreadableError("the JSON is nested too deeply", number) from None

    # The names must be known before the table is made, even if no row follows them.
    found = rows()
    first = list(islice(found, 1))
    check_width(len(places))
    width = spool(request, chain(first, found), len(places))
    return Grid(Header(list(places)), width, kinds=None)


def _is_header(value: object) -> bool:
    return type(value) is list and bool(value) and all(type(name) is str for name in value)


def _written(value: object) -> str:
    if isinstance(value, Members):
        return "{" + ",".join([f"{_written(key)}:{_written(member)}" for key, member in value]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([_written(item) for item in value]) + "]"
    return str(value) if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)
