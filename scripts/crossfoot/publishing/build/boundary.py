"""Hold each statement of a build to its scratch space, however the statement came by the names in it.

- A name of something that the project builds or has copied means this build's, never what an earlier build left.
- A write to anything else waits for the commit.
- Where either would change a result, the node fails and is told why.
"""

import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping

from crossfoot.base.failures import RefusedError
from crossfoot.base.sql import identifier
from crossfoot.base.sql_statements import Statement, Token, split
from crossfoot.dbt_bridge.catalogue import Catalogue
from crossfoot.publishing.build.held import HeldWrites
from crossfoot.publishing.build.lookups import Lookup, lookup_in
from crossfoot.publishing.build.reads_by_name import ReadsByName
from crossfoot.publishing.build.stand_ins import Name, StandIn, StandIns
from crossfoot.store.workspace import WRITING_WORDS, Workspace

Edits = dict[Token, str]
# Where a statement has one of these, a name in quoted text is a way to reach the thing, and not a label.
TAKES_NAMES_AS_TEXT = re.compile(r"pg_|information_schema|regclass|nextval|query_to_xml|system\"?\.|^show$")
# A table that is created with one of these is tied to something outside, wherever it is put.
TIES_TO_THE_OUTSIDE = {"location", "external_location", "inherits", "references", "of"}


class Boundary:
    def __init__(
        self, catalogue: Catalogue, workspace: Workspace, stand_ins: StandIns, held: HeldWrites, landing_schema: str
    ) -> None:
        self._workspace, self._stand_ins, self._held = workspace, stand_ins, held
        self._reads = ReadsByName(catalogue, workspace, stand_ins, landing_schema)
        self._root = catalogue.project.root
        self._writing_functions = workspace.writing_functions()
        self._vouched_for = {publication.node for publication in catalogue.publications}
        self._vouched_for |= {parent for test in catalogue.of_type("test") for parent in test.depends_on.nodes}

    def sql_to_send(self, node: str, sql: str) -> str:
        edits: Edits = {}
        for statement in split(sql):
            edits |= self._screen(node, sql, statement)
        return _edited(sql, edits, 0, len(sql))

    def relation_to_find(self, node: str, database: str, schema: str, name: str) -> tuple[str, str, str]:
        wanted = Name(database or self._stand_ins.database, schema, name).lower()
        if stand_in := self._stand_ins.tables.get(wanted):
            self._reads.require_in_order(node, stand_in)
            return stand_in.private
        # dbt asks after its own working tables.
        if "__dbt_" not in name and not node.startswith("unit_test."):
            self._reads.require_nothing_left_behind(Lookup([re.escape(schema)], [re.escape(name)]))
        return database, schema, name

    def send_held(self) -> str | None:
        return self._held.send()

    def _screen(self, node: str, sql: str, statement: Statement) -> Edits:
        self._note_session_state(statement)
        # With no node, it is dbt filling its cache.
        if node and not _runs_last(node) and (lookup := lookup_in(statement)):
            self._reads.require_true_answer(node, lookup)
        for _, stand_in in self._named(statement):
            self._reads.require_in_order(node, stand_in)
        for part in (statement, *statement.body) if statement.verb == "do" else (statement,):
            self._require_untouched(node, part)
        if self._cannot_wait(node, statement):
            self._require_leave_to_write(statement)
        elif self._writes_outside(statement):
            self._hold(node, sql, statement)
            if _runs_last(node) or not self._can_run_on_copies(statement):
                self._note_wait(node, statement)
                return {Token("statement", sql[statement.start : statement.end], statement.start): "select 1"}
        self._held.require_not_stale(statement.files)
        if self._held.statements:
            reads = self._meanings(statement.relations + statement.calls)
            self._held.require_no_bearing(reads, self._meanings(statement.targets if statement.changes_content else []))
        named = [pair for part in (statement, *statement.body) for pair in self._named(part)]
        return self._redirections(named) | self._labels(statement)

    def _note_session_state(self, statement: Statement) -> None:
        self._stand_ins.follow(statement)
        if (statement.verb, statement.kind) == ("create", "function") and self._may_write(statement):
            self._writing_functions |= {target.parts[-1] for target in statement.targets}

    def _may_write(self, function: Statement) -> bool:
        words = {word.lower() for text in function.texts for word in re.findall(r"\w+", text.text)}
        is_volatile = not {"stable", "immutable"} & set(function.words)
        return is_volatile and bool(words & {*WRITING_WORDS, *self._writing_functions})

    # Names

    def _named(self, statement: Statement) -> Iterator[tuple[Token, StandIn]]:
        if statement.is_about_schemas:
            return
        stand_ins = self._stand_ins
        for tokens, known in (
            (statement.relations + statement.targets, stand_ins.tables),
            (statement.calls + statement.targets, stand_ins.functions),
        ):
            for token in tokens if known else ():
                if stand_in := stand_ins.find(token, known):
                    yield token, stand_in

    def _meanings(self, tokens: Iterable[Token]) -> set[Name]:
        """What these will stand for when the statement is sent."""
        names = {name for token in tokens for name in self._stand_ins.meanings(token)}
        known = ChainMap(self._stand_ins.tables, self._stand_ins.functions)
        return {known[name].private.lower() if name in known else name for name in names}

    def _redirections(self, named: Iterable[tuple[Token, StandIn]]) -> Edits:
        return {token: identifier(*to.private) for token, to in named if not self._stand_ins.is_private(token)}

    def _labels(self, statement: Statement) -> Edits:
        """As a value, `'{{ this.schema }}'` is the real schema's name, and not one made up for this run."""
        edits: Edits = {}
        for private, real in self._stand_ins.real_schemas().items():
            for text in statement.texts:
                if private in text.text and text.text.startswith("'"):
                    edits[text] = edits.get(text, text.text).replace(private, real.replace("'", "''"))
        return {} if edits and any(map(TAKES_NAMES_AS_TEXT.search, statement.words)) else edits

    # Writes

    def _cannot_be_seen_into(self, statement: Statement) -> bool:
        if (statement.verb, statement.kind) == ("create", "function"):
            return False
        if statement.verb == "use":
            # After it, any bare name may be an attached database's.
            return not self._stand_ins.is_shared and not self._stand_ins.is_private(statement.tokens[-1])
        calls = {call.parts[-1] for call in statement.calls if call not in statement.targets}
        return bool(calls & self._writing_functions) or (self._stand_ins.is_shared and not statement.is_understood)

    def _cannot_wait(self, node: str, statement: Statement) -> bool:
        """The rest of the build may need what this does, and could not be told that it has not been done."""
        installs = (statement.verb, statement.kind) == ("create", "extension") and self._workspace.may_commit
        return not _runs_last(node) and (installs or self._cannot_be_seen_into(statement))

    def _require_leave_to_write(self, statement: Statement) -> None:
        if not self._workspace.may_commit:
            raise RefusedError(
                f"there is no telling what `{' '.join(statement.words[:6])} ...` writes, and only `publish` may write "
                "outside its scratch space. Use plain statements, move it to on-run-end or, for a function that only "
                "reads, declare it stable"
            )

    def _writes_outside(self, statement: Statement) -> bool:
        if statement.writes_elsewhere or self._outside_targets(statement):
            return True
        if statement.verb == "attach":
            return self._would_create_a_file(statement)
        return self._cannot_be_seen_into(statement)

    def _would_create_a_file(self, attach: Statement) -> bool:
        path = attach.texts[0].value if attach.texts else ":"
        return ":" not in path and not (self._root / path).exists()

    def _outside_targets(self, statement: Statement) -> list[Token]:
        built = {token for token, stand_in in self._named(statement) if stand_in.node}
        return [token for token in statement.targets if token not in built and not self._stand_ins.is_private(token)]

    def _hold(self, node: str, sql: str, statement: Statement) -> None:
        built = [(token, stand_in) for token, stand_in in self._named(statement) if stand_in.node]
        edits = self._redirections(built) | self._labels(statement)
        self._held.statements.append((node, _edited(sql, edits, statement.start, statement.end)))
        self._held.readers |= {stand_in.private.lower(): node for _, stand_in in built}

    def _can_run_on_copies(self, statement: Statement) -> bool:
        """What the build itself creates outside, or writes to a source, it also gets in scratch space, to read."""
        outside = self._outside_targets(statement)
        is_new = statement.verb == "create" and statement.kind in ("table", "view", "function", "macro")
        if is_new and not statement.is_conditional and not TIES_TO_THE_OUTSIDE & set(statement.words):
            for token in outside:
                self._stand_ins.add_copy(token, is_function=statement.kind in ("function", "macro"))
        copied = {token for token, _ in self._named(statement)}
        return bool(outside) and copied >= set(outside) and not TIES_TO_THE_OUTSIDE & set(statement.words)

    def _note_wait(self, node: str, statement: Statement) -> None:
        outside = self._outside_targets(statement)
        if len(outside) < len(statement.targets) or "returning" in statement.words:
            raise RefusedError(
                f"`{' '.join(statement.words[:6])} ...` writes outside the build, which waits for the commit, and "
                "also does something that cannot wait. Split it in two"
            )
        if statement.writes_elsewhere and not _runs_last(node):
            self._held.add_files(statement.files, node)
        if statement.changes_content:
            self._held.writers |= dict.fromkeys(self._meanings(outside), node)

    def _require_untouched(self, node: str, statement: Statement) -> None:
        for token, stand_in in self._named(statement):
            is_anothers = stand_in.node != node and stand_in.node in self._vouched_for
            if is_anothers and token in statement.targets and statement.changes_content:
                raise RefusedError(
                    f"it changes {stand_in.node}, so the rows tested might not be the rows released. Make the change "
                    "in that node, or in a hook of its own"
                )


def _runs_last(node: str) -> bool:
    return node.startswith("operation.") and "-on-run-end-" in node


def _edited(sql: str, edits: Mapping[Token, str], start: int, end: int) -> str:
    pieces = []
    for token in sorted(edits, key=lambda token: token.start):
        pieces += [sql[start : token.start], edits[token]]
        start = token.end
    return "".join([*pieces, sql[start:end]])
