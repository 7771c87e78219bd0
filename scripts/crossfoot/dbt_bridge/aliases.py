"""The names that a query gives to its columns, and the columns whose values each can hold."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from crossfoot.base.sql_statements import TOKEN, Token

# These give a figure or a place in an order, and never one of their argument's own values.
HIDE_THEIR_ARGUMENT = ("sum", "count", "avg", "bool_or", "bool_and", "over", "filter", "exists")
END_A_SELECT_LIST = ("from", "union", "except", "intersect", "where")
NOT_A_TABLE = ("using", "in", "exclude", "except", "as", "over", "exists", "rename", "replace", "rollup", "cube")
BEFORE_A_CALL = (
    "select",
    "from",
    "join",
    "lateral",
    "on",
    "where",
    "and",
    "or",
    "not",
    "by",
    "having",
    "qualify",
    "when",
    "then",
    "else",
)
# Those that can also be a word of a select item.
AFTER_A_TABLE = ("where", "left", "right", "on", "order", "group", "limit")
NO_ALIAS = ("end", "null", "true", "false")


@dataclass(frozen=True)
class Alias:
    name: str
    made_from: frozenset[str]
    is_a_copy: bool
    is_by_place: bool = False
    """Whether it has its name only from its place in a `union`."""
    unqualified: frozenset[str] = frozenset()
    """The names in its select item that stand alone, as a table's does in `to_json(sales)`."""


@dataclass
class _Level:
    """One pair of brackets, and the select item that is being read in it."""

    hides: bool = False
    is_selecting: bool = False
    has_a_select: bool = False
    tokens: list[Token] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    unqualified: set[str] = field(default_factory=set)
    cases: list[bool] = field(default_factory=list)
    """For each open `case`, whether its condition is being read, which only chooses among values."""
    columns: list[str | None] = field(default_factory=list)
    """The name of each item of the select that is being read, or was read last."""
    first_branch: list[str | None] | None = None
    """The same for the first select of a `union`, once that is past."""


@cache
def aliases_in(sql: str) -> tuple[Alias, ...]:
    return tuple(_read(sql))


@cache
def names_by_place(sql: str) -> frozenset[str]:
    """Those in lists such as `from sales as t (a, b)` and `with t (a, b) as`, which may stand for any column."""
    tokens = _tokens(sql)
    words = [token.text.lower() for token in tokens]
    found = _unpivoted(tokens)
    opened: list[int] = []
    values_end = -9
    for at, word in enumerate(words):
        if word == "(":
            opened.append(at)
        elif word == ")" and opened:
            start = opened.pop()
            if words[start + 1] == "values":
                values_end = at
            listed, commas = tokens[start + 1 : at : 2], words[start + 2 : at : 2]
            if (
                start < 2
                or tokens[start - 1].kind != "name"
                or {*commas} - {","}
                or {each.kind for each in listed} != {"name"}
            ):
                continue
            before, name, after = words[start - 2], words[start - 1], words[at + 1 : at + 3]
            is_a_cte = after[:1] == ["as"] and after[1:] in (["("], ["materialized"], ["not"])
            follows_a_table = before in (")", "}") or (
                tokens[start - 2].kind == "name" and before not in (*BEFORE_A_CALL, "distinct")
            )
            is_an_alias = follows_a_table and name not in (*BEFORE_A_CALL, *NOT_A_TABLE) and start - values_end > 3
            if is_a_cte or is_an_alias:
                found |= {each.parts[-1] for each in listed}
    return frozenset(found)


def _unpivoted(tokens: list[Token]) -> set[str]:
    """The `v` of `unpivot (v for n in ...)` and of `unpivot ... into name n value v`, which is `value` by default."""
    words = [token.text.lower() for token in tokens]
    if "unpivot" not in words:
        return set()
    places = [at + {"for": -1, "value": 1}[word] for at, word in enumerate(words[:-1]) if word in ("for", "value")]
    return {"value", *(tokens[at].parts[-1] for at in places if tokens[at].kind == "name")}


@cache
def tables_in(sql: str) -> frozenset[str]:
    """Each name and alias that follows a `from` or a `join`."""
    found: set[str] = set()
    # For each pair of brackets: whether it holds a query, and how many names of a table may come next.
    has_a_select, awaited, before = [False], [0], ""
    for token in _tokens(sql):
        word = token.text.lower()
        if word == "(":
            has_a_select.append(False)
            awaited.append(0)
        elif word == ")" and len(awaited) > 1:
            del has_a_select[-1], awaited[-1]
            awaited[-1] = min(awaited[-1], 1)
        elif word == "select":
            has_a_select[-1] = True
        elif word in ("from", "join") and has_a_select[-1] and before != "distinct":
            awaited[-1] = 2
        elif awaited[-1] and token.kind == "name" and word not in (*AFTER_A_TABLE, "as"):
            found.add(token.parts[-1])
            awaited[-1] -= 1
        elif word != "as":
            awaited[-1] = 0
        before = word
    return frozenset(found)


def _tokens(sql: str) -> list[Token]:
    return [Token(match.lastgroup, match[0], match.start()) for match in TOKEN.finditer(sql) if match.lastgroup]


def _read(sql: str) -> Iterator[Alias]:
    levels, before = [_Level()], ""
    for match in TOKEN.finditer(f"({sql}\n)"):
        if not match.lastgroup:
            continue
        token, level = Token(match.lastgroup, match[0], match.start()), levels[-1]
        word = token.text.lower()
        if word in ("(", "[", "{"):
            # In `payer.upper()`, a column stands before the function's name.
            if level.tokens and level.tokens[-1].kind == "name" and not any(level.cases):
                level.names.update(level.tokens[-1].parts[:-1])
            is_a_branch = before in ("union", "all", "distinct") and not level.is_selecting
            levels.append(
                _Level(hides=before in HIDE_THEIR_ARGUMENT, first_branch=level.first_branch if is_a_branch else None)
            )
        elif word in (")", "]", "}") and len(levels) > 1:
            yield from _item(level)
            levels.pop()
            if not levels[-1].has_a_select:
                levels[-1].columns = level.columns
            levels[-1].tokens.append(token)
            if not level.hides and not any(levels[-1].cases):
                levels[-1].names |= level.names
                levels[-1].unqualified |= level.unqualified
        elif word == "select" or (level.is_selecting and word in (",", *END_A_SELECT_LIST) and before != "distinct"):
            yield from _item(level)
            level.is_selecting, level.tokens = word in ("select", ","), []
            if level.is_selecting:
                level.names, level.unqualified = set(), set()
            if word == "select":
                level.columns, level.has_a_select = [], True
        else:
            _take(level, token, word)
        if word == "union":
            level.first_branch = level.first_branch or level.columns
        elif (before, word) == ("by", "name") and not level.is_selecting and level.first_branch:
            level.first_branch = []
        before = word


def _take(level: _Level, token: Token, word: str) -> None:
    level.tokens.append(token)
    if word == "case":
        level.cases.append(True)
    elif word in ("when", "then", "else") and level.cases:
        level.cases[-1] = word == "when"
    elif word == "end" and level.cases:
        level.cases.pop()
    elif token.kind == "name" and not any(level.cases):
        level.names.add(token.parts[-1])
        if len(token.parts) == 1 and (level.is_selecting or not level.has_a_select):
            level.unqualified.add(token.parts[0])


def _item(level: _Level) -> Iterator[Alias]:
    tokens = [token for token in level.tokens if token.text.lower() != "distinct"]
    if not level.is_selecting or not tokens:
        return
    name = tokens[-1].parts[-1] if tokens[-1].kind == "name" and tokens[-1].text.lower() not in NO_ALIAS else None
    is_starred = "*" in (tokens[0].text, tokens[-1].text)
    if first := level.first_branch:
        # After a `*` on either side, there is no telling which place this is.
        is_lost = "*" in (*first, *level.columns)
        for other in filter(None, first if is_lost else first[len(level.columns) :][:1]):
            yield Alias(other, frozenset(level.names - {other, "as"}), is_a_copy=False, is_by_place=True)
    level.columns.append("*" if is_starred else name)
    # After an operator, the last name is a part of the value.
    if (
        name
        and len(tokens) > 1
        and (tokens[-2].kind != "mark" or tokens[-2].text in ")]}" or tokens[-2].text.isdigit())
    ):
        value = [token for token in tokens[:-1] if token.text.lower() != "as"]
        is_a_copy = len(value) == 1 and value[0].kind == "name"
        alone = frozenset(level.unqualified - {name})
        yield Alias(name, frozenset(level.names - {name, "as"}), is_a_copy, unqualified=alone)
