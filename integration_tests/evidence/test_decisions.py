"""Finding exceptions and deciding on them, one at a time or in a workbook."""

import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from crossfoot import RefusedError, UsageError
from crossfoot.ledger.exceptions import STATUSES
from stored_projects import FORMULA


def by_id(books, **wanted):
    return {found.subject["id"]: found for found in books.exceptions(rule="small", status=STATUSES, **wanted)}


def test_the_largest_comes_first_and_each_filter_narrows(school):
    books = school.books
    assert list(by_id(books)) == ["a", "b", "c", FORMULA]
    assert list(by_id(books, owner="clerk:north")) == ["c"]
    assert by_id(books, older_than=36500) == by_id(books, domain="other") == {}
    with pytest.raises(UsageError, match="`opne` is not one of open"):
        books.exceptions(status="opne")


def test_only_an_owner_accepts_and_only_with_a_reason(school):
    books, key = school.books, by_id(school.books)["c"].key
    with pytest.raises(RefusedError, match="Cleo does not hold the role clerk:north"):
        books.accept(key, by="Cleo", reason="fine")
    with pytest.raises(UsageError, match="reason cannot be blank"):
        books.accept(key, by="Nita", reason=" ")
    decided = books.accept(key[:8], by="Nita", reason="bank charge")
    assert (decided.key, decided.status, decided.blocks_runs) == (key, "accepted", False)
    assert [(each.event, each.person) for each in books.exception(key).events] == [
        ("opened", None),
        ("accepted", "Nita"),
    ]
    with pytest.raises(RefusedError, match="it is accepted"):
        books.acknowledge(key, by="Nita")


def test_nobody_hands_an_exception_to_their_own_role(school):
    books, key = school.books, by_id(school.books)["a"].key
    books.acknowledge(key, by="Eli")
    with pytest.raises(RefusedError, match="Eli neither signs fees"):
        books.assign(key, to="engineer", by="Eli")
    assigned = books.assign(key, to="engineer", by="Lena")
    assert (assigned.owner, assigned.status, books.exception(key).people) == ("engineer", "open", ["Eli"])


def test_of_decisions_made_at_once_each_stands_and_none_twice(school):
    books, found = school.books, by_id(school.books)

    def accept(id):
        try:
            return books.accept(found[id].key, by="Cleo", reason="agreed").subject["id"]
        except RefusedError:
            return "refused"

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(accept, ["a", "b", "a", "b"])) == ["a", "b", "refused", "refused"]
    assert [each.status for each in by_id(books).values()] == ["accepted", "accepted", "open", "open"]


def fill(box, rows):
    """Save decisions as an owner might: with a title above, and the columns moved about."""
    lines = [["My review"], [], sorted(rows[0]), *([row[name] for name in sorted(row)] for row in rows)]
    with xlsxwriter.Workbook(box.root / "decided.xlsx", {"strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        for number, line in enumerate(lines):
            sheet.write_row(number, 0, line)
    return box.run("exceptions", "import", "decided.xlsx", "--by", "Cleo")


def test_a_workbook_goes_out_as_text_and_comes_back_all_or_nothing(school):
    books, file = school.books, school.root / "open.xlsx"
    school.ask("exceptions", "export", file.name, "--rule", "small")
    header, *lines = CalamineWorkbook.from_path(file).get_sheet_by_index(0, load_merged_cells=False).to_python()
    a, b, c, _ = (dict(zip(header, line, strict=True)) for line in lines)
    assert b"<f>" not in zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")
    assert (a["amount"], a["source_value"]) == ("INR 5.00", "=1+1")
    with pytest.raises(UsageError, match="name a new file"):
        books.export_exceptions(file, books.exceptions())

    a |= {"decision": " Accept", "reason": "bank charge"}
    b |= {"decision": "assign", "assign_to": "lead"}
    assert "does not hold" in fill(school, [a, b, c | {"decision": "accept", "reason": "not mine"}]).err
    assert "row 6" in fill(school, [a, b, c | {"reason": "but no decision"}]).err
    books.acknowledge(c["key"], by="Nita")
    assert "changed since" in fill(school, [a, b, c | {"decision": "acknowledge"}]).err
    assert by_id(books)["a"].status == "open"

    fill(school, [a, b, c]).ok()
    after = by_id(books)
    assert (after["a"].status, after["a"].reason, after["b"].owner) == ("accepted", "bank charge", "lead")


def test_books_that_are_kept_see_an_edit_to_the_project(school):
    books = school.books
    assert books.status().release.stale is False
    settings = school.root / "dbt_project.yml"
    settings.write_text(settings.read_text() + "vars: {crossfoot_stale_after_hours: 0.000001}\n")
    assert books.status().release.stale is True
