"""A dataset: one table of a feed."""

import hashlib
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from crossfoot.declarations.bank_formats import BankFormat, with_bank_settings
from crossfoot.declarations.captures import with_capture_settings
from crossfoot.declarations.columns import Column
from crossfoot.declarations.controls import Control
from crossfoot.declarations.layouts import Expression, Layout
from crossfoot.declarations.settings import Names, Settings, suggestion
from crossfoot.declarations.statements import Balance, Overlap


class Band(Settings):
    """How many rows a delivery may hold."""

    min: int | None = Field(None, ge=0)
    max: int | None = Field(None, ge=0)
    max_change_percent: int | None = Field(None, ge=0)

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, given: Any) -> Any:
        return dict(zip(("min", "max"), given, strict=True)) if isinstance(given, list) and len(given) == 2 else given

    @model_validator(mode="after")
    def _is_a_band(self) -> Self:
        if self.min is None and self.max is None and self.max_change_percent is None:
            raise ValueError("give `min`, `max` or `max_change_percent`")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`")
        return self


class Signs(Settings):
    """Which way each kind of record moves money, and how the source writes that."""

    kind: str
    amount: str
    written: Literal["signed", "unsigned", "inverted"] = "signed"
    inflows: Names = []
    outflows: Names = []
    either: Names = []

    @model_validator(mode="after")
    def _one_direction_each(self) -> Self:
        kinds = self.inflows + self.outflows + self.either
        if not kinds or len(set(kinds)) < len(kinds):
            raise ValueError("list each kind once, under `inflows`, `outflows` or `either`")
        if self.either and self.written == "unsigned":
            raise ValueError("an unsigned amount cannot go `either` way")
        return self


class Sum(Settings):
    """An amount that follows from others on every line, as gross does from fee and net."""

    total: str
    parts: Names = Field(min_length=2)
    multiplied: bool = False
    """Whether it is their product, to within one unit of rounding, and not their sum."""


class Dataset(Layout):
    NOT_FOR_USERS = ("feed", "name", "columns", "may_name_people")

    feed: str
    name: str
    columns: list[Column]
    may_name_people: bool = Field(False, exclude=True)
    """Whether any dataset of the project has a `personal` column, whose values this one's memos may repeat."""
    bank_format: BankFormat | None = None
    use_balances: bool = True
    """Whether a bank format's own balances are its controls."""
    from_table: str | None = Field(None, pattern=r"^[^.]+(\.[^.]+){1,2}$")
    deleted: str | None = None
    """The table's column that marks a row as deleted."""
    key: Names = Field(min_length=1)
    occurrence: bool = False
    """Number identical keys within a file, for lines that have no identifier."""
    consecutive: bool = False
    """Whether the key's first column ends in a number that counts up without a gap, as an invoice's does."""
    version: str | None = None
    immutable: bool = False
    changed_at: str | None = None
    """When the sender last changed the record. A change that takes it back is an old extract's."""
    mode: Literal["changes", "snapshot"] = "changes"
    replaces_by: Names = []
    controls: list[Control]
    balance: Balance | None = None
    overlap: Overlap | None = None
    allow_empty: bool = False
    row_count_band: Band | None = None
    event_time: str | None = None
    signs: Signs | None = None
    sums_to_zero: Names = []
    """Amounts that cancel within each delivery, as a journal's do."""
    sums_to_zero_by: Names = []
    """The columns within each value of which they cancel, such as a journal's number."""
    adds_up: list[Sum] = []
    starts_after: str | None = None
    """The last imported delivery whose rows it is known to lack."""
    changed_after: str | None = None
    """The checkpoint, while the settings differ from those that its files were rightly read with."""
    records: Expression | None = None
    """Which lines are this dataset's, in a file of mixed record types."""
    pass_over: Expression | None = None
    refuse_summary_lines: bool = False
    """Whether a record that is labelled only as a balance or a subtotal is a failure."""
    refuse_other_periods: bool = False
    """Whether a file whose titles span months, or date it otherwise than its name, is a failure."""
    refuse_cut_lines: bool = False
    """Whether a text file whose last line has no line end is a failure."""
    refuse_garbled_text: bool = True
    """Whether UTF-8 in a file that is declared windows-1252 is a failure."""
    unread_columns: Names | None = None
    """Where it is given, the only undeclared headers that a file may have."""
    unread_titles: Names | None = None
    """Where it is given, the first words of the only titles that may state a figure or a currency."""
    titles_say: Names = []
    """Texts that every file's titles must hold."""
    questions: Names = []
    """What a draft could not settle. Nothing is read until they are answered."""

    @field_validator("starts_after", "changed_after", mode="before")
    @classmethod
    def _as_folder_name(cls, given: object) -> str | None:
        # YAML reads an unquoted 2026-09-14 as a date.
        return None if given is None else str(given)

    @field_validator("questions", mode="before")
    @classmethod
    def _may_be_emptied(cls, given: object) -> object:
        # Deleting the last item leaves `questions:`, which YAML reads as null.
        return given or []

    @model_validator(mode="before")
    @classmethod
    def _controls_are_stated(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("bank_format"):
            return with_bank_settings(given)
        if isinstance(given, dict) and given.get("from_table"):
            return with_capture_settings(given)
        if isinstance(given, dict) and "controls" not in given and given.keys() <= cls.model_fields.keys():
            raise ValueError("`controls` is required; write `controls: []` if the source sends none")
        return given

    @model_validator(mode="after")
    def _is_no_draft(self) -> Self:
        if self.questions:
            raise ValueError(f"answer its `questions`, then delete them: {' '.join(self.questions)}")
        return self

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self._need("key", self.key, "varchar", "integer", "bigint", "decimal", "date", "timestamp", "boolean")
        self._need("consecutive", self.key[:1] if self.consecutive else [], "varchar")
        self._need("version", [self.version], "integer", "bigint")
        self._need("replaces_by", self.replaces_by)
        self._need("changed_at", [self.stored_changed_at], "date", "timestamp")
        self._need("event_time", [self.event_time], "date", "timestamp")
        self._need("currency_column", [column.currency_column for column in self.columns], "varchar")
        for control in self.controls:
            self._need("controls: by", control.by)
            self._need("controls: sums", control.sums, "integer", "bigint", "decimal")
        self._need("sums_to_zero", self.sums_to_zero, "integer", "bigint", "decimal")
        self._need("sums_to_zero_by", self.sums_to_zero_by)
        for each in self.adds_up:
            self._need("adds_up", [each.total, *each.parts], "integer", "bigint", "decimal")
        if self.signs:
            self._need("signs: kind", [self.signs.kind], "varchar")
            self._need("signs: amount", [self.signs.amount], "integer", "bigint", "decimal")
        if not self.use_balances and not self.bank_format:
            raise ValueError("`use_balances` is for a dataset with `bank_format`")
        if self.deleted and not self.from_table:
            raise ValueError("`deleted` is for a dataset with `from_table`")
        if self.version in self.key:
            raise ValueError("`version` cannot be part of `key`: each version would be a record of its own")
        if self.immutable and self.version:
            raise ValueError("`immutable` contradicts `version`, since a record never takes a second one")
        if self.replaces_by and self.mode == "snapshot":
            raise ValueError("`replaces_by` contradicts `mode: snapshot`, which replaces the whole dataset")
        if stray := [column.name for column in self.columns if column.optional and column.name not in self.key]:
            raise ValueError(f"`optional` is for parts of the key, and `{stray[0]}` is not one")
        if all(self.column(name).optional for name in self.key):
            raise ValueError("every part of `key` is optional")
        return self

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        for name in filter(None, (column.currency_column for column in self.columns)):
            if self.column(name).expression:
                raise ValueError(
                    f"`currency_column` names `{name}`, an `expression`; a currency is read, not worked out"
                )
        has_amount = any(c.is_money and not (c.expression or c.is_given_by_file) for c in self.columns)
        if not has_amount and any(column.unsigned_values for column in self.columns):
            raise ValueError("`unsigned_values` needs a money column that is read from the file")
        for control in self.controls:
            known = [*self.grain(control), *control.sums, *filter(None, [control.count])]
            if stray := sorted(control.headers.keys() - set(known)):
                raise ValueError(f"`controls: headers` names `{stray[0]}`; {suggestion(stray[0], known)}")
            if len(set(known)) < len(known):
                raise ValueError("a control names one column twice among `by`, `count` and `sums`")
        return self

    @model_validator(mode="after")
    def _can_be_proved(self) -> Self:
        for setting, proof in (("balance", self.balance), ("overlap", self.overlap)):
            if proof:
                self._need(f"{setting}: by", [*proof.by])
                self._need(f"{setting}: date", [proof.date], "date", "timestamp")
        if self.overlap and not (self.dated_by or self.overlap.by):
            raise ValueError("`overlap` needs `date` or `by`")
        if self.overlap and self.overlap.replaces_days:
            day = str(self.dated_by)
            if day not in self.replaces_by or self.column(day).data_type != "date" or not self.overlap.whole_days:
                raise ValueError(f"`overlap: replaces_days` needs whole days, and `{day}`, a date, in `replaces_by`")
        if self.balance:
            self._need("balance", [self.balance.column, self.balance.of], "integer", "bigint", "decimal")
            balance, amount = self.column(self.balance.column), self.column(self.balance.of)
            if balance is amount:
                raise ValueError("`balance` names one column as both `column` and `of`")
            if balance.is_money != amount.is_money or balance.currency != amount.currency:
                raise ValueError(f"`balance`: give `{balance.name}` the currency of `{amount.name}`")
        return self

    @model_validator(mode="after")
    def _can_be_withheld(self) -> Self:
        for use, names in self.named_in_the_ledger().items():
            if name := next((name for name in self.personal if name in names), None):
                raise ValueError(f"`{name}` {use}, so it cannot be `personal`; use another column for that")
        return self

    def named_in_the_ledger(self) -> dict[str, list[str | None]]:
        """The columns whose values it quotes, by what each is used for."""
        groups = [each for each in (*self.controls, self.balance, self.overlap) if each]
        return {
            "names its records in every message": [*self.key, self.version, self.changed_at],
            "groups its totals": [
                *self.replaces_by,
                *self.sums_to_zero_by,
                *(name for each in groups for name in each.by),
            ],
            "dates its lines": [self.event_time, *(each.date for each in (self.balance, self.overlap) if each)],
            "is totalled in the ledger": [
                *(name for each in self.columns if each.is_money for name in (each.name, each.currency_column)),
                *(name for control in self.controls for name in control.sums),
                *self.sums_to_zero,
                *(name for each in self.adds_up for name in (each.total, *each.parts)),
                *([self.balance.column, self.balance.of] if self.balance else []),
                *([self.signs.kind, self.signs.amount] if self.signs else []),
            ],
        }

    def _need(self, setting: str, names: list[Any], *types: str) -> None:
        declared = {column.name: column.data_type for column in self.columns}
        for name in filter(None, names):
            if name not in declared:
                raise ValueError(f"`{setting}` names `{name}`, which is not a column; {suggestion(name, declared)}")
            if types and not declared[name].startswith(types):
                raise ValueError(f"`{setting}` names `{name}`, a {declared[name]}; it takes {', '.join(types)}")

    @property
    def label(self) -> str:
        return f"{self.feed}.{self.name}"

    @property
    def stored_changed_at(self) -> str | None:
        """A table's may be a loader's own column, which need not be declared."""
        is_declared = any(column.name == self.changed_at for column in self.columns)
        return self.changed_at if is_declared or not self.from_table else None

    @property
    def personal(self) -> list[str]:
        return [column.name for column in self.columns if column.personal]

    @property
    def table(self) -> str:
        """A name for its storage that is short enough, and distinct, on every engine."""
        plain = "".join(c if c.isascii() and c.isalnum() else "_" for c in self.label.lower())
        return f"{plain[:36]}_{hashlib.sha256(self.label.encode()).hexdigest()[:8]}"

    @property
    def identity(self) -> list[str]:
        """The columns that tell one record from another."""
        return [*self.key, "_occurrence"] if self.occurrence else [*self.key]

    @property
    def key_column(self) -> str:
        """The one column to join on: the key itself, or a text that stands for all its parts."""
        return self.key[0] if len(self.identity) == 1 else "_key"

    @property
    def required(self) -> list[str]:
        """The columns without which a row cannot be placed in the replica."""
        names = [*(name for name in self.key if not self.column(name).optional), self.version, *self.replaces_by]
        return list(dict.fromkeys(filter(None, names)))

    @property
    def group_listings(self) -> list[int]:
        """The controls whose lines say which groups of `replaces_by` a delivery holds, even one with no rows."""
        return [
            index
            for index, control in enumerate(self.controls if self.replaces_by else [])
            if control.scope == "delivery" and control.is_of_all_rows and set(self.replaces_by) <= set(control.by)
        ]

    @property
    def record_columns(self) -> dict[str, str]:
        types = {column.name: column.data_type for column in self.columns}
        if self.occurrence:
            types["_occurrence"] = "integer"
        return {**types, self.key_column: types.get(self.key_column, "varchar")}

    @property
    def stored_columns(self) -> dict[str, str]:
        """A version as the replica holds it. `_revision` counts a record's versions from 1, without gaps."""
        return {
            **self.record_columns,
            "_version": "bigint",
            "_revision": "integer",
            "_deleted": "boolean",
            "_delivery": "varchar",
            "_delivery_number": "integer",
            "_as_of": "timestamptz",
        }

    @property
    def dated_by(self) -> str | None:
        """The column that places a line on a statement's days."""
        stated = [proof.date for proof in (self.balance, self.overlap) if proof]
        moments = [c.name for c in self.columns if c.is_moment and not (c.is_given_by_file or c.personal)]
        in_key = [name for name in (self.event_time, *self.key) if name in moments and name in self.key]
        return next(filter(None, [*stated, *in_key, self.event_time, *moments[:1]]), None)

    @property
    def is_dated_by_name(self) -> bool:
        """Whether only its files' names tell one period's line from the next's."""
        return not self.dated_by and any(self.column(name).from_file_name for name in self.key)

    @property
    def rolled(self) -> list[str]:
        """The money that adds up to a position, which a running balance does not."""
        return [c.name for c in self.columns if c.is_money and not (self.balance and c.name == self.balance.column)]

    @property
    def status_columns(self) -> list[str]:
        """The columns whose `values` may come to leave out a record that has an identifier, and is stored."""
        key = self.column(self.key[0])
        is_read = key.data_type == "varchar" and not key.expression and not key.is_given_by_file
        if not (self.pass_over and self.mode == "changes" and len(self.identity) == 1 and is_read):
            return []
        return [column.name for column in self.columns if column.values]

    def sided(self, control: Control) -> list[str]:
        """The amounts whose debits and credits a control may total apart."""
        if control.closing or control.only or control.sides == "net":
            return []
        return [name for name in control.sums if self.column(name).debit and name not in control.headers]

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def grain(self, control: Control) -> list[str]:
        """A control's groups: its `by`, and the currency of whatever it sums."""
        currencies = [self.column(name).currency_column for name in control.sums]
        return list(dict.fromkeys([*control.by, *filter(None, currencies)]))
