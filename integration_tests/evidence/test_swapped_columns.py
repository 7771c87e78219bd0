"""A file's headings may be swapped, so that people's names stand where the ledger quotes a key or a group."""

import pytest

from harness import column, dataset, money

pytestmark = pytest.mark.stories
NAMES = ("Quillon", "Invented", "Fictive", "example.test")


@pytest.fixture
def clinics(sandbox):
    columns = ["id", "clinic", *(column(name, personal=True) for name in ("client", "email", "city")), money()]
    control = {"resource": "totals", "by": ["clinic"], "count": "rows"}
    sandbox.feed("till", dataset("paid", columns, controls=[control]))
    sandbox.current("till", "paid")
    deliver(sandbox, "d1", "id,clinic,client,email", "1,York,Quillon Madeup,q@example.test", "2,York,Ida Invented,")
    sandbox.publish().ok()
    return sandbox


def deliver(box, name, headings, *lines, rows=2):
    paid = f"{headings},city,amount\n" + "".join(f"{line},York,1.00\n" for line in lines)
    box.deliver("till", name, {"paid": paid, "totals": f"clinic,rows\nYork,{rows}\n"})


def all_that_is_recorded(box, result):
    lines = box.evidence(f"select body from '{box.home}/ledger/*.parquet'")
    return f"{result.out}{lines}{box.books.report().markdown}"


@pytest.mark.parametrize(
    ("headings", "lines"),
    [
        ("id,client,clinic,email", ["3,York,Quillon Madeup,", "4,York,Fay Fictive,"]),
        ("id,client,clinic,email", ["3,York,Fay Fictive,", "4,York,Finn Fictive,"]),
        ("email,clinic,client,id", ["3,York,Quillon Madeup,q@example.test", "4,York,Quillon Madeup,q@example.test"]),
    ],
    ids=["a known client as a group", "a known group as a client", "an address as a key"],
)
def test_no_value_of_such_a_file_is_quoted(clinics, headings, lines):
    deliver(clinics, "d2", headings, *lines)
    deliver(clinics, "d3", "id,clinic,client,email", "5,York,Sam Sample,", "6,York,Sam Sample,")
    result = clinics.publish()
    assert (result.code, "may have changed places" in result.messages()) == (1, True)
    recorded = all_that_is_recorded(clinics, result)
    assert [name for name in NAMES if name in recorded] == []


def test_a_group_that_is_also_somebodys_city_is_still_named(clinics):
    deliver(clinics, "d2", "id,clinic,client,email", "3,York,Quillon Madeup,", "4,Leeds,Fay Fictive,")
    said = clinics.publish().messages()
    assert ("disagrees for clinic = 'York'" in said, "no line for clinic = 'Leeds'" in said) == (True, True)


def test_a_phones_number_is_not_quoted_as_a_key_and_an_age_is_no_sign(sandbox):
    numbers = [column("id", "bigint"), *(column(name, "bigint", personal=True) for name in ("phone", "age"))]
    sandbox.feed("crm", dataset("people", numbers))
    sandbox.current("crm", "people")
    sandbox.deliver("crm", "d1", {"people": "id,phone,age\n1,9876501234,34\n"})
    sandbox.publish().ok()
    sandbox.deliver("crm", "d2", {"people": "id,phone,age\n34,9876500000,1\n34,9876500000,1\n"})
    sandbox.deliver("crm", "d3", {"people": "phone,id,age\n2,9876501234,34\n3,9876501234,34\n"})
    result = sandbox.publish()
    assert ("id = '34'" in result.messages(), "9876501234" in all_that_is_recorded(sandbox, result)) == (True, False)


def test_a_personal_column_is_not_named_for_sharing_a_name_with_a_key(sandbox):
    sandbox.feed("office", dataset("branches", ["name", "region"], key=["name"]))
    sandbox.current("office", "branches")
    sandbox.deliver("office", "d1", {"branches": "name,region\nYork,north\n"})
    sandbox.write("seeds/staff.csv", "name,grade,branch\nQuillon Madeup,odd,York\n")
    sandbox.model(
        "graded", "select s.name, grade from {{ ref('staff') }} s join {{ ref('branches') }} b on b.name = branch"
    )
    soft = {"severity": "warn", "meta": {"crossfoot": {"owner": "lead"}}}
    grade = {"name": "grade", "data_tests": [{"accepted_values": {"arguments": {"values": ["a"]}, "config": soft}}]}
    name = column("name", personal=True)
    declared = {
        "seeds": [{"name": "staff", "columns": [name]}],
        "models": [{"name": "graded", "columns": [name, grade]}],
    }
    sandbox.write("models/staff_rules.yml", declared)
    result = sandbox.publish().ok()
    assert sandbox.books.exceptions()[0].detail is None
    assert (result.json["open_exceptions"], "Quillon" in all_that_is_recorded(sandbox, result)) == (1, False)


def test_a_line_whose_group_and_person_are_swapped_blocks_and_a_group_that_is_a_city_is_shown(sandbox):
    people = [column(name, personal=True) for name in ("payer", "city")]
    sandbox.feed("till", dataset("paid", ["id", column("day", "date"), "clinic", *people, money()]))
    sandbox.current(
        "till", "paid", position={"domain": "fees", "date": "day", "by": ["clinic"], "sums": ["amount_minor"]}
    )
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'lead', 'key': ['id', 'clinic']}}) }}"
    sandbox.write("tests/large.sql", config + "select id, clinic from {{ ref('paid') }} where amount_minor > 500")

    def publish(name, *lines):
        sandbox.deliver(
            "till",
            name,
            {"paid": "id,clinic,payer,city,amount,day\n" + "".join(f"{line},2026-09-14\n" for line in lines)},
        )
        return sandbox.publish()

    publish("d1", "1,York,Ida Invented,York,1.00").ok()
    publish(
        "d2", "2,York,Ida Invented,York,9.00", "3,New Malden,Sam Sample,York,1.00", "4,Hull,Al Sample,York,1.00"
    ).ok()
    assert [each.subject["clinic"] for each in sandbox.books.exceptions()] == ["York"]
    result = publish("d3", "5,Fay Fictive,York,Hull,1.00")
    assert (result.codes, "Fictive" in all_that_is_recorded(sandbox, result)) == (["GATE_FAILED"], False)
