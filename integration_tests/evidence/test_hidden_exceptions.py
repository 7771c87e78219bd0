"""However an agreed rule's exception is made to go, a month whose data is as wrong as before needs a reason."""

import zipfile

import pytest

from crossfoot.report.period_sections import what_is_signed
from crossfoot.report.wording import Wording
from harness import column, dataset, money

pytestmark = pytest.mark.stories
HEADER = "id,day,amount\n"
CARDS = "select * from {{ crossfoot.current_version(source('cards', 'paid')) }}"


@pytest.fixture
def till(sandbox):
    """The card payment `x` is not in the till."""
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,lead,Lena,true\n")
    for feed, more in (("till", ""), ("cards", "x,2026-09-14,640.00\n")):
        sandbox.feed(feed, dataset("paid", ["id", column("day", "date"), money()]))
        sandbox.deliver(feed, "d1", {"paid": f"{HEADER}a,2026-09-14,1.00\n{more}"})
    sandbox.current("till", "paid", "takings", position={"domain": "takings", "date": "day", "sums": ["amount_minor"]})
    sandbox.model("settled", CARDS)
    write_rule(sandbox, "in_the_till")
    sandbox.publish().ok()
    return sandbox


def write_rule(box, name, version=1, where="true"):
    meta = {"owner": "lead", "agreed_by": "Lena", "domain": "treasury", "key": ["id"], "version": version}
    box.write(
        f"tests/{name}.sql",
        f"{{{{ config(severity='warn', meta={ {'crossfoot': meta} }) }}}} select id, day as event_date "
        f"from {{{{ ref('settled') }}}} where id not in (select id from {{{{ ref('takings') }}}}) and {where}",
    )


def needs_a_reason(box):
    box.publish().ok()
    return any("may have ended these exceptions of in_the_till" in each for each in gaps(box))


def gaps(box):
    return box.books.review("takings", "2026-09").missing


def test_a_blocked_run_that_finds_it_again_changes_nothing(till):
    till.model("settled", f"{CARDS} where id <> 'x'")
    assert needs_a_reason(till)
    till.model("settled", CARDS)
    till.write("tests/never.sql", "select id from {{ ref('takings') }} where {{ var('blocks', 'false') }}")
    assert till.publish("--vars", "{blocks: 'true'}").code == 1
    till.model("settled", f"{CARDS} where id <> 'x'")
    assert needs_a_reason(till)


def test_a_removed_rule_bore_on_the_position_whatever_its_domain(till):
    (till.root / "tests/in_the_till.sql").unlink()
    assert needs_a_reason(till)


def test_another_rules_higher_version_does_not_stand_in_for_it(till):
    write_rule(till, "other", version=3, where="id <> 'q'")
    write_rule(till, "in_the_till", version=2, where="id <> 'x'")
    assert needs_a_reason(till)


def test_a_reread_in_the_same_run_does_not_account_for_a_change_of_code(till):
    till.ask("reread", "till", "--by", "Lena", "--reason", "To be sure")
    till.model("settled", f"{CARDS} where id <> 'x'")
    assert needs_a_reason(till)


def test_a_feed_that_stops_early_is_a_gap_though_it_has_a_position_of_its_own(till):
    till.model("settled", CARDS, publish=True, position={"domain": "takings", "date": "day", "sums": ["amount_minor"]})
    till.deliver("cards", "d2_2026-09-28", {"paid": f"{HEADER}b,2026-09-28,1.00\n"})
    till.deliver("till", "d2_2026-09-30", {"paid": f"{HEADER}b,2026-09-28,1.00\nc,2026-09-30,1.00\n"})
    till.publish().ok()
    assert any(each.startswith("cards reaches only 2026-09-28") for each in gaps(till))
    signed = till.books.signoff("takings", "2026-09", by="Lena", run=till.books.runs()[0].run_id, reason="Enough")
    till.books.export_evidence(signed.signoff, till.root / "evidence.zip")
    with zipfile.ZipFile(till.root / "evidence.zip") as file:
        assert "stop before the period ends: cards on 28 Sep 2026." in file.read("index.html").decode()
        assert 'href="../' not in file.read("report/report.html").decode()


def test_a_test_may_not_be_left_behind_when_its_model_is_renamed(till):
    till.write("tests/few.sql", "select id from {{ ref('spare') }} where amount_minor > 99999999")
    till.model("spare", CARDS)
    till.publish().ok()
    for name in ("tests/few.sql", "models/spare.sql"):
        (till.root / name).unlink()
    till.run("check").ok()
    till.model("renamed", CARDS)
    till.write("tests/another.sql", "select id from {{ ref('renamed') }} where amount_minor < 0")
    assert "rule few is removed" in till.run("check", "--json").messages("GATE_FAILED")


def test_a_signoff_names_the_models_that_were_edited_behind_an_agreed_rule(till):
    def changed():
        till.publish().ok()
        review = till.books.review("takings", "2026-09")
        page = str(what_is_signed(review, [], Wording({}), lambda key: ""))
        (models,) = (each["changed_models"] for each in review.rules if each["rule"] == "in_the_till")
        assert ("Since Lena agreed in the till" in page) == bool(models)
        return models

    till.model("settled", f"-- As the acquirer has them.\n{CARDS}")
    assert changed() == []
    till.model("settled", f"{CARDS} where id <> 'deposit'")
    assert changed() == ["settled"]
    write_rule(till, "in_the_till", version=2)
    assert changed() == []
