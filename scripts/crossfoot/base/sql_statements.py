"""What a statement names, and what it writes.

This reads words, not a grammar: every statement of a build passes through it, hooks may hold any DDL of three
engines, and a full parser is slow on the first and gives up on much of the second.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

PART = re.compile(r'"[^"]*(?:""[^"]*)*"|[^\W\d][\w$]*')
TOKEN = re.compile(
    r"--[^\n]*|/\*.*?\*/"
    r"|(?P<text>[eE]'(?:[^'\\]|\\.|'')*'|'[^']*(?:''[^']*)*'|(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag))"
    rf"|(?P<name>(?:{PART.pattern})(?:\s*\.\s*(?:{PART.pattern}))*)"
    r"|(?P<mark>[<>!]=|\d+|\S)",
    re.DOTALL,
)
FILE_READER = re.compile(r"read_\w+|\w+_scan")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The first words of statements that change nothing but their session, unless they hold a write of rows.
QUERIES = _words("""
    ( select with from values table show describe desc explain summarize pivot unpivot
    set reset use pragma load install attach analyze vacuum checkpoint lock prepare deallocate declare fetch close
    begin start commit end rollback savepoint release
""")
ROW_WRITES = _words("insert update delete merge")
DEFINITIONS = _words("create drop alter comment grant revoke refresh truncate cluster reindex detach")
MODIFIERS = _words(
    "or replace temp temporary global local unlogged unique materialized recursive foreign constraint persistent"
)
# What may stand between a verb and the name that it acts on.
FILLERS = MODIFIERS | _words("""
    if not exists only concurrently all in database
    table tables view column schema function functions procedure macro index sequence sequences type
""")
BELONG_TO_A_TABLE = _words("index trigger policy")
END_A_FROM_LIST = _words("select where group order having limit union except intersect window qualify set returning")
TAKE_FROM_AS_AN_ARGUMENT = _words("extract substring trim overlay")
PRECEDE_AN_UPDATE = ("", "(", ")", "analyze", "as", "begin", "then", "else", "loop")
PRECEDE_A_RELATION = _words("join using references table copy describe summarize analyze vacuum")


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def parts(self) -> tuple[str, ...]:
        """A name's parts, without quotes and in lower case."""
        return tuple(part.strip('"').lower() for part in PART.findall(self.text))

    @property
    def value(self) -> str:
        """A quoted text's content."""
        return self.text[1:-1].replace("''", "'")


@dataclass
class _Brackets:
    after: str
    in_from_list: bool = False
    defines: str | None = None
    """The common table expression whose query this is."""


class Statement:
    def __init__(self, sql: str, tokens: list[Token]) -> None:
        self._sql, self.tokens = sql, tokens
        self.words = [token.text.lower() for token in tokens]
        self.verb = self.words[0]
        self.start, self.end = tokens[0].start, tokens[-1].end

    def _word(self, index: int) -> str:
        return self.words[index] if 0 <= index < len(self.words) else ""

    @cached_property
    def kind(self) -> str:
        """What a definition is of, such as `table` or `function`."""
        return next((word for word in self.words[1:] if word not in MODIFIERS), "")

    @property
    def is_understood(self) -> bool:
        return self.verb in QUERIES | ROW_WRITES | DEFINITIONS | {"copy", "export", "notify"}

    @property
    def is_temporary(self) -> bool:
        return self.verb == "create" and bool({"temp", "temporary"} & set(self.words[1:4]))

    @property
    def is_conditional(self) -> bool:
        """Whether this creates a thing only `if not exists`."""
        return self.verb == "create" and "exists" in self.words[:7]

    @property
    def writes_elsewhere(self) -> bool:
        """Whether this writes something other than an object of the database, such as a file."""
        if self.verb == "copy":
            return not self.targets
        return self.verb in ("export", "notify") or "persistent" in self.words[1:4]

    @property
    def changes_content(self) -> bool:
        """Whether a reader of the targets would notice, as none notices a grant, a comment or an index."""
        if self.verb == "alter":
            return bool({"rename", "column", "type"} & set(self.words))
        is_unnoticed = self.verb in ("grant", "revoke", "comment", "cluster", "reindex") or self.kind == "index"
        return not (is_unnoticed or self.is_conditional)

    @property
    def is_about_schemas(self) -> bool:
        if self.verb not in DEFINITIONS or not self.targets:
            return False
        return "schema" in self.words[: self.tokens.index(self.targets[0])]

    @property
    def attaches_as(self) -> str:
        if "as" in self.words:
            return self.tokens[self.words.index("as") + 1].parts[0]
        return PurePath(self.texts[0].value).stem.lower()

    @cached_property
    def texts(self) -> list[Token]:
        return [token for token in self.tokens if token.kind == "text"]

    @property
    def files(self) -> list[str]:
        """The paths that this may read or, if it `writes_elsewhere`, the one that it writes."""
        if self.writes_elsewhere:
            return [
                t.value
                for i, t in enumerate(self.tokens)
                if t.kind == "text" and self._word(i - 1) in ("to", "database")
            ]
        has_a_reader = any(FILE_READER.fullmatch(call.parts[-1]) for call in self.calls)
        texts = ((index, token) for index, token in enumerate(self.tokens) if token.kind == "text")
        return [token.value for index, token in texts if has_a_reader or self._word(index - 1) in ("from", "join")]

    @cached_property
    def calls(self) -> list[Token]:
        return [t for index, t in enumerate(self.tokens) if t.kind == "name" and self._word(index + 1) == "("]

    @cached_property
    def body(self) -> list["Statement"]:
        """The statements inside a function's definition, or a `do` block."""
        if self.verb != "do" and (self.verb, self.kind) not in (("create", "function"), ("create", "procedure")):
            return []
        quoted = [(text, text.text.index("$", 1) + 1) for text in self.texts if text.text.startswith("$")]
        return [inner for text, tag in quoted for inner in split(self._sql, text.start + tag, text.end - tag)]

    @cached_property
    def relations(self) -> list[Token]:
        """The names that stand where a table would, less those of common table expressions."""
        found: list[Token] = []
        if self.verb in ("grant", "revoke"):
            return found
        defined: set[str] = set()
        open_brackets, defining = [_Brackets("")], None
        for index, word in enumerate(self.words):
            token, before, inside = self.tokens[index], self._word(index - 1), open_brackets[-1]
            follows_from = inside.in_from_list and before in ("from", "join", "only", ",", "(")
            if word in ("(", "["):
                defines = defining if before in ("as", "materialized") else None
                open_brackets.append(_Brackets(before, follows_from and word == "(", defines))
            elif word in (")", "]") and len(open_brackets) > 1:
                if name := open_brackets.pop().defines:
                    defined.add(name)
            elif word == "from" and before != "distinct" and inside.after not in TAKE_FROM_AS_AN_ARGUMENT:
                inside.in_from_list = True
            elif word in END_A_FROM_LIST or word in ("with", "values"):
                inside.in_from_list = False
            elif token.kind != "name" or word == "only":
                continue
            elif follows_from or before in PRECEDE_A_RELATION:
                if ".".join(token.parts) not in defined:
                    found.append(token)
            elif before in ("with", "recursive", ",") and self._word(index + 1) in ("as", "(") and self._in_with(index):
                defining = token.parts[0]
                if "recursive" in self.words:
                    defined.add(defining)
        return found

    def _in_with(self, index: int) -> bool:
        return self._word(index - 1) != "," or self._word(index - 2) == ")"

    @cached_property
    def targets(self) -> list[Token]:
        """The names of what this creates, changes or removes."""
        if self.verb in DEFINITIONS:
            is_on = self.verb in ("comment", "grant", "revoke") or self.kind in BELONG_TO_A_TABLE
            return self._names_from(self.words.index("on") + 1 if is_on and "on" in self.words else 1)
        if self.verb == "copy":
            return self._copied_into()
        found = []
        for index, word in enumerate(self.words):
            before = self._word(index - 1)
            starts_an_update = word == "update" and before in PRECEDE_AN_UPDATE and self._word(index + 1) != "set"
            if word == "into" or (before, word) == ("delete", "from") or starts_an_update:
                found += self._names_from(index + 1)[:1]
        return found

    def _copied_into(self) -> list[Token]:
        if self.words[1:3] == ["from", "database"]:
            return self.tokens[5:6]
        direction = self.words.index(")") + 1 if self._word(2) == "(" else 2
        return self.tokens[1:2] if self._word(1) != "(" and self._word(direction) == "from" else []

    def _names_from(self, index: int) -> list[Token]:
        while self._word(index) in FILLERS:
            index += 1
        names = self.tokens[index : index + 1]
        while self._word(index + 1) == ",":
            index += 2
            names += self.tokens[index : index + 1]
        return [name for name in names if name.kind == "name"]


def split(sql: str, start: int = 0, end: int | None = None) -> Iterator[Statement]:
    tokens: list[Token] = []
    for match in TOKEN.finditer(sql, start, len(sql) if end is None else end):
        if match[0] == ";":
            if tokens:
                yield Statement(sql, tokens)
            tokens = []
        elif match.lastgroup:
            tokens.append(Token(match.lastgroup, match[0], match.start()))
    if tokens:
        yield Statement(sql, tokens)
