"""What the pages show and record, with no browser."""

import hashlib
import io
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from crossfoot import Actor, Books, EngineError, RefusedError, UsageError
from crossfoot.evidence.comments import LARGEST_FILE, Attachment
from crossfoot.ledger.exceptions import STATUSES
from match_cases import write_sides
from office import BANK, BOOKS, MARKUP, ROLES, text_of


def key_of(books, number):
    return next(each.key for each in books.exceptions(status=STATUSES) if each.subject.get("id") == f"TILL-000{number}")


def test_an_owner_filters_searches_and_sorts(workbench):
    cleo, books = workbench.visit("Cleo"), workbench.books
    numbers = {key_of(books, number): number for number in (2, 3, 4)}

    def listed(query):
        return [numbers.get(each.split()[0], "file") for each in cleo.values(f"/exceptions?{query}", "choice")]

    assert listed("") == listed("page=99") == [3, 4, 2]
    assert listed("whose=all&sort=newest") == ["file", 3, 4, 2]
    assert listed("sort=day") == [3, 2, 4]
    assert [listed(f"q={words}") for words in ("till-0002", "£300.00", "40", "40 0003", "%25", "'")] == [
        [2],
        [3],
        [4],
        [],
        [],
        [],
    ]
    assert [listed(query) for query in ("q=1,300.00+gbp", "q=15+sep", "period=2026-09-14")] == [[3], [4], [3, 2]]
    assert listed("state=accepted") == listed("older=36500") == listed("domain=treasury") == []
    assert "£347.00 at stake" in cleo.read("/")


def test_an_exception_shows_both_sides_and_each_version_but_nothing_personal(workbench):
    cleo = workbench.visit("Cleo")
    cleo.client.set_cookie("crossfoot-zone", "Asia%2FTokyo")
    text = cleo.read(f"/exceptions/{key_of(workbench.books, 2)}")
    for expected in ("Till sales Book sales", "£27.00 £20.00", "First delivered", "£25.00", "Changed: amount", "JST"):
        assert expected in text
    assert "Madeup" not in text


def test_the_days_of_a_month_that_has_moved_are_not_called_signed(workbench):
    stages = {each.period.name: each for each in workbench.books.periods() if each.domain == "sales"}
    assert (stages["2026-08-31"].stage, stages["2026-08-31"].is_due) == ("in_restated_month", False)
    assert "Its month has moved since signed" in workbench.visit("Ida").read("/periods/sales/2026-08-31")


def test_a_signer_revokes_a_signoff_and_the_history_shows_each_remedy(workbench):
    books, key = workbench.books, key_of(workbench.books, 2)
    (signoff,) = books.signoffs("sales")
    page, lena = f"/signoffs/{signoff.signoff}", workbench.visit("Lena")
    assert "Revoke this" in lena.read(page) and "Revoke this" not in workbench.visit("Cleo").read(page)
    assert workbench.visit("Cleo").send(page, form="revoke", reason="Not mine").status_code == 409
    lena.send(page, form="revoke", reason=f"Wrong month {MARKUP}")
    assert "Lena revoked it" in lena.read(page) and "Revoke this" not in lena.read(page)
    assert "revoked the sign-off" in lena.read(f"/periods/sales/{signoff.period}")
    books.accept(key, by="Cleo", reason="Agreed")
    books.reopen(key, by="Lena", reason="Not so")
    assert f"reopened exception {key}" in lena.read("/remedies") and "Wrong month" in lena.read("/remedies")
    assert MARKUP not in lena.client.get("/remedies").text
    assert [each.authenticated is None for each in books.remedies()] == [False, True]


def test_what_blocks_has_a_next_step_and_is_not_offered_for_accepting(workbench):
    (broken,) = workbench.books.exceptions(rule="till.deliveries")
    page = workbench.visit("Otto").client.get(f"/exceptions/{broken.key}")
    assert "Next: ask the sender for a corrected file" in text_of(page)
    assert ('value="acknowledge"' in page.text, 'value="accept"' in page.text) == (True, False)
    otto = workbench.visit("Otto")
    refused = otto.send("/exceptions", action="accept", choice=otto.values("/exceptions", "choice"), reason="Known")
    assert ("blocks publishing" in text_of(refused), workbench.books.exceptions(status="accepted")) == (True, [])


def test_users_text_stays_text(workbench):
    cleo, key = workbench.visit("Cleo"), key_of(workbench.books, 3)
    cleo.send(f"/exceptions/{key}", form="comment", text=MARKUP, file=(io.BytesIO(MARKUP.encode()), '../"a\r.html'))
    (comment,) = workbench.books.exception(key).comments
    auditor = workbench.visit("Ida")
    for path in (f"/exceptions/{key}", "/matches/cash/open", "/matches/cash/statement", f"/exceptions?q={MARKUP}"):
        response = auditor.client.get(path)
        assert ("&lt;img src=x" in response.text, "<img src=x" in response.text) == (True, False), path
        assert "script-src 'self';" in response.headers["Content-Security-Policy"]
    response = auditor.client.get(f"/attachments/{comment.entry}")
    assert (response.mimetype, response.data) == ("application/octet-stream", MARKUP.encode())
    assert response.headers["Content-Disposition"] == f"attachment; filename={comment.file_name}"
    assert not {"/", '"', "\r"} & {*comment.file_name}


def test_a_decision_on_what_has_changed_is_refused_and_its_text_kept(workbench):
    cleo, books = workbench.visit("Cleo"), workbench.books
    choices = cleo.values("/exceptions", "choice")
    books.acknowledge(key_of(books, 4), by="Liam")
    response = cleo.send("/exceptions", action="accept", choice=choices, reason="Till floats")
    assert response.status_code == 409
    assert "TILL-0004: it has changed since" in text_of(response) and ">Till floats</textarea>" in response.text
    assert (response.text.count(" checked"), books.exceptions(status="accepted")) == (2, [])

    path = f"/exceptions/{key_of(books, 2)}"
    (choice,) = cleo.values(path, "choice")
    books.accept(key_of(books, 2), by="Liam", reason="Agreed")
    assert "Till floats" in cleo.send(path, action="accept", choice=choice, reason="Till floats").text

    lena, period = workbench.visit("Lena"), "/periods/sales/2026-09"
    books.prepare("sales", "2026-09", by="Cleo", run=books.status().release.run_id, reason="d3 is being sent again")
    seen = {name: lena.values(period, name)[0] for name in ("run", "seen")}
    books.accept(key_of(books, 3), by="Cleo", reason="Slipped in")
    response = lena.send(period, form="sign", reason="Read it all", **seen)
    assert "has changed since it was shown" in text_of(response) and "Read it all" in response.text

    # The same figures and states, but another person's acceptance.
    seen, (choice,) = {name: lena.values(period, name)[0] for name in ("run", "seen")}, lena.values(path, "choice")
    books.reopen(key_of(books, 2), by="Cleo", reason="Not so")
    books.accept(key_of(books, 2), by="Cleo", reason="Another story")
    assert lena.send(period, form="sign", reason="Read it all", **seen).status_code == 409
    assert lena.send(path, action="reopen", choice=choice, reason="Not agreed").status_code == 409
    prepared = lena.values(period, "seen")[1]
    books.prepare("sales", "2026-09", by="Cleo", run=seen["run"], reason="Looked again")
    assert lena.send(period, form="send_back", seen=prepared, reason="Why?").status_code == 409
    assert books.signoffs("sales", "2026-09") == []


@pytest.mark.parametrize("reason", [".", " - ", "x" * 5001])
def test_a_reason_must_say_something(workbench, reason):
    with pytest.raises(UsageError, match="a reason"):
        workbench.books.accept(key_of(workbench.books, 2), by="Cleo", reason=reason)


def test_the_record_tells_a_session_from_a_name_that_was_only_given(workbench):
    cleo, key = workbench.visit("Cleo"), key_of(workbench.books, 2)
    workbench.books.acknowledge(key, by="Cleo")
    cleo.send(f"/exceptions/{key}", action="accept", choice=cleo.values(f"/exceptions/{key}", "choice"), reason="Float")
    given, signed_in = workbench.books.exception(key).events[-2:]
    assert (given.authenticated, signed_in.authenticated.startswith("an invitation")) == (None, True)
    text = cleo.read(f"/exceptions/{key}")
    assert text.index("name given at a terminal") < text.index("signed in by an invitation")


def test_duties_are_kept_apart_on_the_command_line_too(office):
    books = office.books
    run = books.status().release.run_id

    def act(command, person, *rest):
        given = ["--run", run] if command != "send-back" else []
        result = office.run(command, "sales", "2026-09", "--by", person, *given, "--reason", "d3 is coming", *rest)
        return result.err if result.code == 1 else result.ok() and None

    def sign(person):
        return books.signoff("sales", "2026-09", by=person, run=run, reason="d3 is coming")

    assert "must first be prepared by Cleo or Liam" in act("signoff", "Lena")
    assert "Lena may not prepare" in act("prepare", "Lena")
    assert act("prepare", "Liam") is None
    with pytest.raises(RefusedError, match="prepared by Cleo, on"):
        sign("Liam")
    assert act("send-back", "Lena") is None
    with pytest.raises(RefusedError, match="must first be prepared"):
        sign("Lena")
    with pytest.raises(RefusedError, match="cannot be sent back"):
        books.send_back("sales", "2026-09", by="Lena", reason="Again?")

    for _ in range(2):
        books.prepare("sales", "2026-09", by="Cleo", run=run, reason="Answered")
    assert len(books.period_history("sales", "2026-09").preparations) == 3
    key = books.accept(key_of(books, 2), by="Liam", reason="Float").key
    with pytest.raises(RefusedError, match=rf"Liam accepted exceptions of it \({key}: TILL-0002\)"):
        sign("Liam")
    assert [each.waits_for for each in books.periods() if each.stage == "prepared"] == [["Lena"]]
    assert office.ask("exceptions", "reopen", key, "--by", "Lena", "--reason", "Not ours")["status"] == "open"
    assert sign("Liam").prepared_by == "Cleo"
    # August was prepared on the figures from before it moved.
    with pytest.raises(RefusedError, match="on these same figures"):
        books.signoff("sales", "2026-08", by="Lena", run=run, reason="d3 is coming")


def test_matches_show_at_once_and_bar_their_maker_from_signing(office, workbench):
    asha, books = workbench.visit("Asha"), workbench.books
    wages = [each for each in asha.values("/matches/cash/open", "item") if each.split()[1] in ("B3", "C3", "C4")]
    searched = asha.client.get("/matches/cash/open", query_string={"q": "17 sep", "item": wages[0]}).text
    assert (searched.count(" checked"), "PAYROLL" in searched, "Wages, Bo" in searched, "ALDER" in searched) == (
        1,
        True,
        True,
        False,
    )
    assert asha.client.get("/matches/cash/open?side=target&key=C4").text.count(" checked") == 1
    refused = asha.send("/matches/cash/open", item=wages)
    assert "differ by GBP -0.50" in text_of(refused) and refused.text.count(" checked") == 3
    assert asha.send("/matches/cash/open", item=wages, reason="Rounded up").status_code == 303
    assert "Wages" not in asha.read("/matches/cash/open")
    assert sorted(books.match_models()[0].matched_since) == [("source", "B3"), ("target", "C3"), ("target", "C4")]
    text = asha.read("/matches/cash/matched")
    assert "Matched by Asha: Rounded up £0.50 apart Waits for the next run" in text
    assert ["Kestrel" in asha.read(f"/matches/cash/matched?q={words}") for words in ("500.00", "wages")] == [
        True,
        False,
    ]

    fee, parking = books.matches("cash", status="suggested")
    books.confirm_match("cash", parking.match_id, by=Actor(name="Lena", authenticated="a test"))
    books.prepare("treasury", "2026-09", by="Asha", run=books.status().release.run_id, reason="Early")
    shutil.rmtree(office.root / "deliveries/till/d3")
    write_sides(office, [(*row[:3], 98400, *row[4:]) if row[0] == "B2" else row for row in BANK], BOOKS)
    run = office.publish("--vars", "{crossfoot_workbench_url: 'https://books.example.test/'}").ok().json["run_id"]
    assert "Waits for the next run" not in asha.read("/matches/cash/matched")
    assert "balance of bank lines £1,140.00 £1,139.00 -£1.00" in asha.read("/periods/treasury/2026-09")
    seen = " ".join(item.revision for item in fee.items)
    response = asha.send("/matches/cash", form=fee.match_id, seen=seen, action="confirm", reason="A fee of 15.00")
    assert "an item has changed since it was shown" in text_of(response) and "A fee of 15.00" in response.text

    books.prepare("treasury", "2026-09", by="Asha", run=run)
    with pytest.raises(RefusedError, match=rf"Lena made matches of cash \({parking.match_id}\)"):
        books.signoff("treasury", "2026-09", by="Lena", run=run)
    office.write("seeds/crossfoot_roles.csv", ROLES + "treasury,lead,Omar,true,false,\n")
    receipt = books.signoff("treasury", "2026-09", by="Omar", run=run).signoff
    assert "Only in bank lines: ALDER 556677, B2, 10 Sep 2026 £984.00" in asha.read(f"/signoffs/{receipt}")
    page = books.report(run).page.read_text()
    for path in (f"runs/{run}", "periods/treasury/2026-09", f"exceptions/{key_of(books, 2)}"):
        assert f'href="https://books.example.test/{path}"' in page
    assert "crossfoot signoff " not in page

    books.add_match("cash", source="B2", target="C2", by="Asha", reason="A fee")
    books.undo_match("cash", parking.match_id, by="Asha")
    assert asha.read("/matches/cash/decisions").count("since taken apart") == 1
    run = office.publish().ok().json["run_id"]
    assert "signed by Omar, has moved. See the sign-offs" in workbench.visit("Ida").read(f"/runs/{run}")
    assert 'href="/matches/cash/matched?q=B2"' in asha.client.get(f"/signoffs/{receipt}").text


def test_one_download_holds_the_evidence_and_verify_covers_attachments(office, workbench):
    books, cleo = workbench.books, workbench.visit("Cleo")
    key, run = key_of(books, 2), books.status().release.run_id
    too_large = cleo.send(
        f"/exceptions/{key}", form="comment", text="The till roll", file=(io.BytesIO(b"x" * (LARGEST_FILE + 1)), "a")
    )
    assert "at most 10 MB" in text_of(too_large) and "The till roll" in too_large.text
    roll = books.comment(key, "", by="Cleo", file=Attachment(name="roll.txt", content=b"made up"))
    books.prepare("sales", "2026-09", by="Cleo", run=run, reason="d3 is coming")
    receipt = books.signoff("sales", "2026-09", by="Lena", run=run, reason="d3 is coming").signoff

    def evidence(visit):
        archive = zipfile.ZipFile(io.BytesIO(visit.client.get(f"/signoffs/{receipt}/evidence.zip").data))
        return {name: archive.read(name) for name in archive.namelist()}

    files = evidence(workbench.visit("Ida"))
    stated = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert stated == {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    assert files[f"attachments/{roll.entry}-roll.txt"] == b"made up"
    assert (len(files["rows/book_sales.csv"].splitlines()), "£1,020.00" in files["index.html"].decode()) == (3, True)
    assert json.loads(files["history.json"])["preparations"][0]["person"] == "Cleo"
    assert files.keys() - evidence(cleo).keys() == {f"report/report.{end}" for end in ("html", "md", "json")}

    assert office.ask("verify")["stored"]["ok"]
    office.write(f"warehouse/duckdb/kept/attachments/{roll.file_digest}", "made down")
    assert "roll.txt that Cleo attached" in office.run("verify").out
    assert [
        cleo.client.get(path).status_code
        for path in (f"/attachments/{roll.entry}", f"/signoffs/{receipt}/evidence.zip")
    ] == [503, 503]
    assert (office.run("evidence", receipt, "out.zip").code, (office.root / "out.zip").exists()) == (4, False)


def test_a_ledger_that_is_kept_open_is_the_one_on_disk(office):
    kept, fresh = Books(office.root, keep_open=True), office.books
    keys = [each.key for each in kept.exceptions()]

    def work(number):
        books = kept if number % 4 else fresh
        books.acknowledge(keys[number % len(keys)], by="Cleo", reason=f"note {number}")
        return len(kept.exceptions())

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(work, range(12))) == {len(keys)}
    assert kept.exceptions() == fresh.exceptions()
    assert sum(event.event == "acknowledged" for key in keys for event in kept.exception(key).events) == 12

    # A restore, and then as many entries again.
    max(office.home.glob("ledger/*")).unlink()
    fresh.accept(key_of(fresh, 2), by="Cleo", reason="After the restore")
    assert kept.exceptions(status=STATUSES) == fresh.exceptions(status=STATUSES)


def test_a_ledger_that_is_kept_open_takes_nothing_once_it_is_altered(office):
    kept = Books(office.root, keep_open=True)
    key, first = kept.exceptions()[0].key, min(office.home.glob("ledger/*"))
    with duckdb.connect() as db:
        db.execute(f"create table t as from '{first}' offset 1; copy t to '{first}' (format parquet)")
    with pytest.raises(EngineError, match="restore it from a backup"):
        kept.acknowledge(key, by="Cleo")
