"""Drafts under the real gates: the sample that `add` tries, and the files that come after it."""

from datetime import date

import pytest
from click.testing import CliRunner

from add_cases import ASKS, READS
from crossfoot.cli.add import add
from crossfoot.drafting import gates

FEW = ["newest_first", "journal", "balances_below"]
FEW += [
    "balance_brought_forward",
    "page_brought_forward",
    "decimal_mark_lost",
    "each_kind_turned",
    "refund_of_is_filled",
]


@pytest.fixture
def drafted(sandbox, monkeypatch):
    """Draft a feed from a file and deliver it. One publish then runs the gates for all of them."""
    monkeypatch.setattr(gates, "failures", lambda *arguments: [])

    def drafted(feed, content, *options, name=None):
        folder = sandbox.deliver(feed, "1", {name or f"{feed}.csv": content})
        arguments = [str(folder / (name or f"{feed}.csv")), "--project-dir", str(sandbox.root), "--dataset", feed]
        CliRunner().invoke(add, [*arguments, *options], catch_exceptions=False)

    return drafted


def later_file(case):
    header = case.text.partition("\n")[0]
    return case.then if any(map(str.isdigit, header)) else f"{header}\n{case.then}"


@pytest.mark.parametrize("names", [FEW, pytest.param(list(READS), marks=pytest.mark.soak)], ids=["few", "all"])
def test_a_draft_publishes_the_truth_or_blocks_the_later_file(sandbox, drafted, names):
    cases = {name: READS[name] for name in names}
    for name, case in cases.items():
        drafted(name, case.text)
        if case.then:
            sandbox.deliver(name, "2", {f"{name}.csv": later_file(case)})
    blocked = {name: case.after for name, case in cases.items() if isinstance(case.after, str)}
    failures = sandbox.blocked(1).json["failures"]
    assert {(one["feed"], one["delivery"], one["code"]) for one in failures} == {
        (name, "2", code) for name, code in blocked.items()
    }

    headers = ["id", "{{ 1 / 0 }}", "{% raw %}{# '\"", "a: b # c", "no", "金額", "Same", "same", "{{{ x }}}"]
    content = ",".join('"' + header.replace('"', '""') + '"' for header in headers) + "\nT1,a,b,c,d,e,f,g,h\n"
    drafted("odd", content, name="odd {{ 1 }}.csv")
    drafted("card", "id,Created (UTC)\nT1,2026-10-13 23:30:00\n", "--timezone", "Europe/London")
    day = "{{ crossfoot.business_date('created') }}"
    sandbox.model("days", f"select {day} from {{{{ ref('card') }}}}", publish=True)
    zone = "{crossfoot_business_day: {timezone: Europe/London}}"
    sandbox.publish("--vars", zone, *(f"--through={name}=1" for name in blocked)).ok()
    for name, case in cases.items():
        column, _, totals = case.total.partition(": ")
        first = (case.rows, sum(int(total.split()[1]) for total in totals.split(", ")))
        expected = case.after if isinstance(case.after, tuple) else first
        assert sandbox.published(f"select count(*), sum({column}) from {name}") == [expected], name
    assert sandbox.published("select * from odd")[0][:9] == ("T1", *"abcdefgh")
    assert sandbox.published("from days") == [(date(2026, 10, 14),)]


def test_a_sample_that_fails_a_gate_leaves_a_draft_that_does_not_publish(sandbox, tmp_path):
    (tmp_path / "lost.csv").write_text(
        "Date,Text,Amount,Balance\n2026-03-01,{{ 1 / 0 }},9.00,9.00\n2026-03-02,B,-1.00,8.00\n2026-03-04,D,-1.00,5.00\n"
    )
    before = set(sandbox.root.rglob("*"))
    said = sandbox.ask("add", tmp_path / "lost.csv")
    assert (said["problems"][0].partition(":")[0], said["proofs"]) == ("BALANCE_BREAK", [])
    written = {path for path in set(sandbox.root.rglob("*")) - before if path.is_file()}
    assert written == {sandbox.root / name for name in said["written"]}
    result = sandbox.run("publish")
    assert (result.code, "Is the draft wrong, or the sample?" in result.out) == (2, True)


@pytest.mark.soak
def test_next_months_equal_lines_are_new_records(sandbox, drafted):
    orders = "Payee,Amount\nAnn,850.50\nBo,9.20\n"
    drafted("orders", orders, name="orders_2026-09.csv")
    sandbox.deliver("orders", "2", {"orders_2026-10.csv": orders})
    sandbox.deliver("orders", "3", {"orders_2026-10 (1).csv": orders})
    sandbox.publish().ok()
    assert sandbox.published("select count(*), sum(amount_minor) from orders") == [(4, 171940)]


@pytest.mark.soak
def test_each_questions_text_passes_through_dbt(sandbox, drafted):
    for name, (content, _) in ASKS.items():
        drafted(name, content)
    drafted("braces", "Date,Text,Amount\n2026-03-01,A,1.25\n2026-03-02,B,2.50\n,{{ 1 / 0 }} {% if %},9.75\n")
    result = sandbox.run("publish")
    assert (result.code, "answer its `questions`" in result.out) == (2, True)
