"""An erasure makes no signed record differ, and makes none equal that had been corrected."""

from dataclasses import dataclass

from crossfoot.base import local
from crossfoot.base.sql import literal, render
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.signoffs import LAST_MOVED, ErasedSignedRecord


@dataclass(frozen=True)
class ErasedCells:
    """Those of one signed model, whose two sides are in `signed_rows` and `current_rows`."""

    ledger: Ledger
    signoff: int
    model: str
    compared: list[str]
    shown: list[str]
    personal: list[str]

    def record(self, moved: str, in_place_of: int | None) -> None:
        """An erasure's run changes nothing else, so what differs now and did not before is its doing."""
        newly = f"from ({moved}) anti join ({LAST_MOVED}) using (record)"
        self._add(f"select distinct signoff, model, record, null::json as corrected {newly}", self.signoff)
        if self.personal:
            context = {"signoff": self.signoff, "shown": self.shown, "personal": self.personal}
            corrected = render("evidence/positions/erased_corrections.sql", last_moved=LAST_MOVED, **context)
            for compared_for in filter(None, [self.signoff, in_place_of]):
                self._add(corrected, compared_for)

    def _add(self, query: str, signoff: int) -> None:
        self.ledger.db.execute(f"create or replace table newly_erased as {query}", [signoff, self.model])
        self.ledger.draft.add_query(ErasedSignedRecord, "from newly_erased order by all")

    def apply(self) -> None:
        """A model may make something of an erased value, such as `unknown`, where the signed row has nothing."""
        every = f"(from {ErasedSignedRecord.kind} union all {self.ledger.draft.as_query(ErasedSignedRecord)})"
        own = f"signoff = {self.signoff} and model = {literal(self.model)}"
        erased = f"select record::varchar from {every} where {own}"
        others = [name for name in self.compared if name not in self.personal]
        if others and local.rows(self.ledger.db, f"{erased} limit 1"):
            for name in self.personal:
                context = {"name": name, "others": others, "shown": self.shown, "erased": erased}
                self.ledger.db.execute(render("evidence/positions/erased_cells.sql", **context))
