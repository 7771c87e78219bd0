"""The report on bad days: hostile text, several currencies, a full disk, no database, and very many exceptions."""

import errno
import json
import re
import shlex
import shutil
from collections import Counter
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from html.parser import HTMLParser
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from babel import Locale
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from crossfoot.base.failures import CLASS_OF
from crossfoot.base.machine import now
from crossfoot.base.money import Places
from crossfoot.base.sql import literal
from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.opening import for_reading
from crossfoot.ledger.runs import Notice, RunEnd, RunStart
from crossfoot.ledger.schema import KINDS
from crossfoot.publishing.endings import outcome_of
from crossfoot.report import deliver_report
from crossfoot.report import files as report_files
from crossfoot.report.document import printable
from crossfoot.report.facts import all_exceptions, gather
from crossfoot.report.markdown import escape
from crossfoot.report.sections import compose
from crossfoot.report.sections.backlog import described_record
from crossfoot.report.waterfall import waterfall
from crossfoot.report.wording import Wording
from stored_projects import HOSTILE, SIGNER, stored_shop, twins

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(markup)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data.replace("\u2060", "")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return stored_shop(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def ledger(shop):
    """A private copy, to which a test may add entries."""
    with for_reading(Project(shop.root)) as (whole, _):
        yield whole.through(whole.runs.named(shop.first["run_id"]).last_entry)


STARTED = RunStart(clock=now(), login="test", options={})


def add_run(ledger, run_id, ending="published", **queries):
    ledger.draft.add([STARTED, RunEnd(outcome=ending, rows_added=0, considered={})])
    for kind, query in queries.items():
        ledger.draft.add_query(KINDS[kind], f"from ({query}) union all by name (from {kind} limit 0)")
    ledger.absorb(ledger.seal(run_id))
    facts = gather(ledger, run_id, "books")
    return facts, report_files.as_files(facts, compose(facts))


def test_data_stays_text_in_the_page_and_in_markdown(shop):
    page, markdown, _ = twins(shop.first["report"])
    for shown in (Page(page), Page(MARKDOWN.render(markdown))):
        assert not shown.tags & {"script", "img", "em"}
        assert f"shop: {HOSTILE}" in shown.text
    assert "@all" not in markdown
    assert "hunter2" not in str(twins(shop.first["report"]))


@given(st.text(st.sampled_from("ab1 _*`[]()<>!#|\\&;~-+=.:/@\n"), max_size=30))
def test_any_text_comes_through_markdown_as_it_went_in(text):
    shown = Page(MARKDOWN.render(escape(text)))
    assert shown.tags <= {"p"}
    assert shown.text.strip() == printable(text).strip()


def test_each_currency_has_its_own_value_and_format_and_opposites_do_not_cancel(shop):
    _, markdown, facts = twins(shop.first["report"])
    assert facts["exceptions"]["values"] == [
        {"currency": "INR", "value_minor": 125_010_050},
        {"currency": "JPY", "value_minor": 1200},
        {"currency": "KWD", "value_minor": 1234},
    ]
    assert "4 open, worth ₹12,50,100.50 and JP¥1,200 and KWD1.234." in markdown
    assert "| **Total (INR)** | **2** | **₹12,49,900.50** |" in markdown
    assert "| **Total (JPY)** | **1** | **JP¥1,200** |" in markdown


def test_no_digit_of_a_large_amount_is_rounded_away():
    shown = Places().localize(10**33 + 1, "USD", Locale("en"))
    assert shown == "$10,000,000,000,000,000,000,000,000,000,000.01"
    assert Places().localize(Decimal("100.5"), "USD", Locale("en")) == "$1.005"
    assert Places().localize(3000, "jpy", Locale("en")) == "¥3,000"
    assert Places().localize(750, "Yen", Locale("en")) == Places().format(750, "Yen") == "750 minor units of Yen"


def test_lateness_notices_and_untied_positions_are_named(shop):
    _, markdown, facts = twins(shop.first["report"])
    assert facts["verdict"] == "Published, but a source is late"
    for expected in (
        "30 hours old",
        "not declared, and are left out: memo",
        "tied to no dataset, and so not read back: doubled",
        "Nobody may sign stock",
        "clerk (a role that nobody holds, in sales)",
    ):
        assert expected in markdown


def test_the_command_to_sign_works_as_printed(shop):
    _, markdown, _ = twins(shop.first["report"])
    line = next(line for line in markdown.splitlines() if line.startswith("crossfoot signoff sales 2026-09-14"))
    assert shlex.split(line)[-2:] == ["--target", "duckdb"]
    assert shop.ask(*shlex.split(line)[1:], "--reason", "The till was off")["person"] == SIGNER


def test_an_edited_report_is_never_given_as_the_ledgers(shop):
    run, kept = shop.first["run_id"], Path(shop.first["report"]).with_suffix(".md")
    true = kept.read_text()
    assert shop.books.report(run).notices == []
    kept.write_text(true.replace("4 open", "0 open"))
    shown = shop.books.report(run)
    kept.write_text(true)
    assert shown.markdown == true
    assert "is not what the ledger gives" in shown.notices[0]


def test_a_report_that_cannot_be_kept_goes_elsewhere_and_never_changes_the_outcome(shop, ledger, tmp_path, monkeypatch):
    outcome = outcome_of(ledger, shop.first["run_id"], "")
    (tmp_path / "reports").write_text("a file, where the folder should be")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    project = Project(shop.root, cli_vars={"crossfoot_home": str(tmp_path)})
    moved = deliver_report(ledger, project, tmp_path, outcome)
    assert twins(moved.report) == twins(shop.first["report"])
    assert "temporary folder" in moved.notices[-1]

    def fill_up(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    shutil.rmtree(Path(moved.report).parent)
    monkeypatch.setattr("os.fsync", fill_up)
    lost = deliver_report(ledger, project, tmp_path, outcome)
    assert (lost.outcome, lost.exit_code, lost.report) == ("published", 0, None)
    assert "No space left" in lost.notices[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["reports"]


def test_a_figure_is_shown_as_money_only_when_it_is_money(ledger):
    totals = """
        select 'r' as rule, 'all rows' as total_group, 'INR' as currency, 'changed' as verdict, true as failed, *
        from (values ('amount_minor', '100', '300', null, 200), ('row_count', '1000', '1001', 1, null),
                     ('weight', '1.50', '2.50', null, null), ('fee_minor', null, '700', null, null))
        as t (measure, source_value, target_value, delta_count, delta_minor)"""
    markdown = add_run(ledger, "later", totals=totals)[1]["report.md"]
    for expected in (
        "| amount | ₹1.00 | ₹3.00 | **+₹2.00** |",
        "| rows | 1,000 | 1,001 | **+1** |",
        "| weight | 1.50 | 2.50 |  |",
        "| fee_minor | none | 700 |  |",
    ):
        assert expected in markdown


def test_an_interrupted_run_has_a_report(ledger):
    facts, files = add_run(ledger, "later", "interrupted")
    assert files["report.md"].startswith("# Not published: the run was interrupted")
    assert (facts["to_sign"], facts["rules"]["results"]) == ([], {"not_evaluated": 2})


def test_a_hundred_thousand_of_everything_make_a_small_page_with_true_counts(ledger, tmp_path):
    def ages(facts):
        return Counter({band["age"]: band["count"] for band in facts["exceptions"]["by_age"]["shown"]})

    # The shop is stored, so its own four exceptions are a day older with each day that passes.
    of_the_shop = ages(add_run(ledger, "quiet")[0])
    many = "from range(100000) as t (n)"
    facts, files = add_run(
        ledger,
        "later",
        exception_events=f"""
            select n::varchar as key, 'open' as status, 'sales' as domain, 'bulk' as rule, 'owner ' || n % 500 as owner,
                json_object('id', n) as subject, n as delta_minor, 'USD' as currency,
                now() - to_hours(24 * (n % 40) + 1) as first_seen {many}""",
        totals=f"""
            select 'bulk' as rule, n::varchar as total_group, 'amount_minor' as measure, '0' as source_value,
                n::varchar as target_value, n as delta_minor, 'USD' as currency, 'changed' as verdict,
                n = 7 as failed {many}""",
        bridges=f"""
            select 'bulk' as rule, date '2026-01-01' - n::integer as day, 'USD' as currency, 1 as records,
                case n when 5000 then 'missing' else 'source_total' end as item, 1 as amount_minor, '[]' as examples
            {many}""",
        position_changes=f"""
            select 'bulk' as domain, 'm' as model, date '2026-01-01' as day, json_object('n', n) as position_group,
                'USD' as currency, 'amount_minor' as measure, true as is_money, 1 as value {many}""",
    )
    backlog = facts["exceptions"]
    assert (backlog["count"], backlog["by_owner"]["count"]) == (100_004, 501)
    assert {"currency": "USD", "value_minor": sum(range(100_000))} in backlog["values"]
    assert of_the_shop.total() == 4
    assert list((ages(facts) - of_the_shop).items()) == [(31, 22_500), (8, 57_500), (1, 17_500), (0, 2_500)]
    assert "99999" in [each["key"] for each in backlog["shown"]]
    assert [line["total_group"] for line in facts["totals"]["shown"][0]["shown"][:2]] == ["7", "99999"]
    assert facts["bridges"]["shown"][0]["day"] == date(2026, 1, 1) - timedelta(5000)
    assert all_exceptions(ledger, facts, tmp_path).count("\n") == 100_005
    for expected in ("All 1,00,004, by owner", "1 of 1,00,000 figures failed", "40 of 1,00,000 groups", "$1,000.00"):
        assert expected in Page(files["report.html"]).text
    assert max(len(text) for text in files.values()) < 400_000


@given(st.integers(-(10**12), 10**12), st.lists(st.integers(-(10**6), 10**6), max_size=8))
def test_every_step_of_a_waterfall_is_visible_and_on_the_chart(start, steps):
    figures = [Decimal(figure) for figure in (start, *steps, start + sum(steps))]
    for figure, bar in zip(figures, waterfall(figures, [""] * len(figures)), strict=True):
        assert 0 <= bar.start <= bar.start + bar.width <= 100.01
        assert (bar.width > 0.5) == bool(figure)


@pytest.mark.parametrize("code", CLASS_OF)
def test_each_failure_says_what_it_means_and_who_does_what(ledger, code):
    failure = f"""select '{code}' as code, '{CLASS_OF[code]}' as class, 'till' as feed, '2' as delivery,
        'amount_minor (INR minor units) claimed 50800000, found -5; row count claimed 7, found 6' as message"""
    verdict, _, rest = add_run(ledger, "later", "blocked", failures=failure)[1]["report.md"].partition("\n## ")
    assert "till 2. Next, for the pipeline operator: " in verdict
    assert code not in verdict
    assert "amount claimed ₹5,08,000.00, found -₹0.05; row count claimed 7, found 6" in rest


def test_what_blocks_comes_first_and_each_owner_finds_all_of_theirs(ledger):
    events = """
        select n::varchar as key, 'open' as status, 'sales' as domain, 'owner ' || n % 3 as owner, 'INR' as currency,
            if(n < 6, 'strict', 'lenient') as rule, json_object('id', 'r' || n) as subject, now() as first_seen,
            'changed' as finding, (n * 100)::varchar as source_value, (n * 200)::varchar as target_value,
            n * 100 as delta_minor, 1 as rule_version
        from range(47) as t (n)"""
    rule = """select 'strict' as rule, 'added' as change, 'hard' as gate, 'clerk' as owner, '{}' as definition,
        1 as version, false as unversioned"""
    failure = "select 'GATE_FAILED' as code, 'data' as class, 'rule strict found 6' as message"
    text = add_run(ledger, "later", "blocked", exception_events=events, rule_changes=rule, failures=failure)[1][
        "report.md"
    ]
    blocking, _, rest = text.partition("### Blocking the release")[2].partition("### All that are open")
    assert re.findall(r"id: r(\d+)", blocking) == ["5", "4", "3", "2", "1", "0"]
    assert len(set(re.findall(r"id: r(\d+)", rest))) == 47
    assert "id: r46 (expected: ₹46.00; found: ₹92.00)" in rest


def test_a_notice_that_many_deliveries_share_is_said_once(ledger):
    names = [f"day {number}" for number in range(1, 26)]
    ledger.draft.add(Notice(topic="packed", message=f"till: delivery {name} was packed here") for name in names)
    ledger.draft.add([STARTED, RunEnd(outcome="published", rows_added=0, considered={"till": names})])
    ledger.absorb(ledger.seal("later"))
    assert outcome_of(ledger, "later", "").notices == ["till: each of 25 deliveries (day 1 to day 25) was packed here"]


def test_a_rule_that_passes_says_what_is_still_open(ledger):
    passed = "select 'sale_is_small' as rule, 'passed' as result, 0 as findings"
    _, files = add_run(ledger, "later", rule_results=passed)
    assert "4 earlier exceptions still open" in files["report.html"]


@pytest.mark.parametrize(
    ("code", "definition", "headline", "line"),
    [
        ("VALUE_INVALID", {}, "a delivery cannot be taken as it is", "A value cannot be read exactly"),
        ("SEQUENCE_GAP", {}, "some data may be missing", "may not have arrived"),
        ("CONTROL_MISMATCH", {}, "the figures do not reconcile", "The rows do not add up"),
        (
            "GATE_FAILED",
            {"test": "not_null", "arguments": {"column_name": "campus"}},
            "a check has failed",
            "A check fails in 2 cases. (The rule, strict: No campus is empty.)",
        ),
        (
            "GATE_FAILED",
            {"test": "crossfoot.records_match", "arguments": {"compare_to": "ref('till')"}, "reads": ["till", "book"]},
            "the figures do not reconcile",
            "2 differences between till and book.",
        ),
    ],
)
def test_the_verdict_speaks_of_figures_only_when_figures_disagree(ledger, code, definition, headline, line):
    rule = f"""select 'strict' as rule, 'added' as change, 'hard' as gate, 'clerk' as owner, '' as claim,
        {literal(json.dumps({"test": "singular"} | definition))} as definition, 1 as version, false as unversioned"""
    _, files = add_run(
        ledger,
        "later",
        "blocked",
        rule_changes=rule,
        rule_results="select 'strict' as rule, 'failed' as result, 2 as findings",
        failures=f"select '{code}' as code, 'data' as class, 'rule strict found 2' as message",
    )
    verdict = files["report.md"].partition("\n## ")[0]
    assert verdict.startswith(f"# Not published: {headline}")
    assert line in verdict


def test_the_verdict_says_who_withdrew_what(ledger):
    notice = "select 'remedy' as topic, 'till: Asha withdrew till delivery 2' as message"
    verdict = add_run(ledger, "later", notices=notice)[1]["report.md"].partition("\n## ")[0]
    assert "Asha withdrew till delivery 2." in verdict


@pytest.mark.parametrize("test", ["singular", "accepted_values"])
def test_an_exception_that_compares_nothing_has_its_rules_own_claim(test):
    found = dict.fromkeys(("detail", "source_value", "target_value", "currency", "delta_minor"))
    found |= {"rule": "paid_by", "subject": {"id": "a"}}
    rule = {"claim": "We take no cheques.", "definition": {"test": test, "arguments": {"column_name": "method"}}}
    assert described_record(found, rule, Wording({})).note == "The rule: We take no cheques."


def test_the_newest_delivery_dates_the_report_though_another_feed_has_one_of_its_name(ledger):
    offers = """select feed, '001' as delivery, created::timestamptz as created
        from (values ('books', '2026-09-16 08:00Z'), ('crm', '2026-09-01 08:00Z')) as t (feed, created)"""
    failure = "select 'ENGINE_ERROR' as code, 'pipeline' as class, 'The disk is full' as message"
    facts, _ = add_run(ledger, "later", "blocked", offers=offers, failures=failure)
    assert facts["delivered_on"] == date(2026, 9, 16)


def test_the_business_day_is_the_newest_on_either_side_whichever_delivery_was_read_again(ledger):
    before = add_run(ledger, "quiet")[0]
    old = "select 'till' as feed, 'old' as delivery, timestamptz '2001-01-01 08:00Z' as created"
    assert add_run(ledger, "again", offers=old)[0]["business_day"] == before["business_day"]
    day = before["delivered_on"] or now().date() - timedelta(1)
    bridge = f"""select 'r' as rule, 'sales' as domain, date '{day}' as day, 'source_total' as item, 1 as records,
        0 as amount_minor, '[]' as examples"""
    assert before["business_day"] != day == add_run(ledger, "later", bridges=bridge)[0]["business_day"]


@pytest.mark.parametrize(("cutoff", "hour", "day"), [("00:00", 23, 14), ("22:00", 21, 14), ("22:00", 22, 15)])
def test_tomorrow_begins_at_the_cut_off(ledger, cutoff, hour, day):
    ledger.draft.add([replace(ledger.runs.settings(), timezone="Asia/Tokyo", cutoff=cutoff)])
    add_run(ledger, "later")
    at = datetime(2026, 9, 14, hour, tzinfo=ZoneInfo("Asia/Tokyo")).astimezone(UTC)
    assert ledger.runs.business_day(at) == date(2026, 9, day)
