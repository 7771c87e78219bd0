"""How little of a record reaches the ledger, the reports and the terminal."""

import zipfile
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest

from crossfoot import UsageError
from crossfoot.base.privacy import without_values
from crossfoot.dbt_bridge.aliases import aliases_in, names_by_place, tables_in
from crossfoot.intake.shapes import require_a_word_on_what_is_personal
from crossfoot.ledger.withheld import Withheld
from harness import Sandbox, column, dataset, money
from reader_cases import declare, load, text
from reader_cases import money as amount

HEADER = "id,day,campus,pupil,email,amount\n"
SOFT = {"severity": "warn", "meta": {"crossfoot": {"owner": "clerk"}}}
# Only `email` is declared personal. No rule names `pupil`.
SECRETS = ("Madeup", "@example.test", "EXAMPLE.TEST", "1955-12-08")


def soft(name, **arguments):
    return {name: {"name": name.rpartition(".")[2] + "_rule", "arguments": arguments, "config": SOFT}}


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("privacy"))
    box.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,clerk,Cleo,true\n")
    columns = ["id", column("day", "date"), "campus", "pupil", column("email", personal=True), money()]
    box.feed(
        "fees",
        dataset("receipts", columns),
        dataset("fixed", columns, immutable=True, files="receipts*", allow_empty=True),
    )
    rows = "select id as receipt, day, campus, pupil, lower(email) as contact, amount_minor from "
    position = {"domain": "fees", "date": "day", "sums": ["amount_minor"]}
    box.model(
        "receipts",
        rows + "{{ crossfoot.current_version(source('fees', 'receipts')) }}",
        publish=True,
        position=position,
    )
    box.model("other", "select receipt, 'x' || contact as contact, amount_minor from {{ ref('receipts') }}")
    box.model(
        "memos", "select receipt, 'Refund to ' || 'a@example' || '.test today' as memo from {{ ref('receipts') }}"
    )
    box.model("keyless", "select campus, pupil from {{ ref('receipts') }}")
    tests = [
        soft(
            "crossfoot.records_match", compare_to="ref('other')", key=["receipt"], columns=["contact", "amount_minor"]
        ),
        soft("crossfoot.parent_exists", compare_to="ref('other')", by=["contact"], key=["receipt"]),
        soft("crossfoot.totals_match", compare_to="ref('other')", by=["contact"]),
    ]
    tested = [{"name": "campus", "data_tests": [soft("not_null")]}, {"name": "contact", "data_tests": [soft("unique")]}]
    keyless = {"name": "campus", "data_tests": [{"not_null": {"name": "keyless_rule", "config": SOFT}}]}
    models = [{"name": "receipts", "data_tests": tests, "columns": tested}, {"name": "keyless", "columns": [keyless]}]
    models.append(
        {"name": "memos", "columns": [{"name": "memo", "data_tests": [soft("accepted_values", values=["fee"])]}]}
    )
    box.model("births", "select date '1950-01-01' + 2167 as born")
    models.append(
        {"name": "births", "columns": [{"name": "born", "config": {"meta": {"crossfoot": {"personal": True}}}}]}
    )
    box.write("models/rules.yml", {"models": models})
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk'}}) }}"
    box.write("tests/small.sql", config + "select * from {{ ref('receipts') }} where amount_minor < 200")

    hidden = {
        "renamed": "select * rename (contact as source_value) from (select receipt, contact from receipts)",
        "listed": "with t (a, b) as (select receipt, contact from receipts) select a, b as target_value from t",
        "whole": "select receipt, to_json(r) as _detail from (select receipt, contact from receipts) as r",
        "part": "select receipt, '' as source_value from receipts "
        "union all select 'z', upper(split_part(contact, '@', 2)) from receipts",
        "day": "with t (a, b) as (select 1, born from {{ ref('births') }}) select a, b as source_value from t",
        "dated": "select 1 as a, b as event_date from {{ ref('births') }} as t (b)",
        "owned": "select receipt, 'clerk:' || contact as _owner from receipts",
    }
    for name, sql in hidden.items():
        box.write(f"tests/{name}.sql", config + sql.replace("from receipts", "from {{ ref('receipts') }}"))

    def deliver(name, *lines):
        box.deliver("fees", name, {"receipts": HEADER + "".join(f"{line}\n" for line in lines)})
        return box.run("publish")

    said = [
        deliver(
            "d1", "a,2026-09-14,,Madeup A,a@example.test,1.00", "b,2026-09-14,north,Madeup B,a@example.test,5.00"
        ).ok()
    ]
    first = {each["rule"]: each for each in box.ask("exceptions", "list")}
    for rule in ("not_null_rule", "keyless_rule", "small"):
        box.ask("exceptions", "accept", first[rule]["key"], "--by", "Cleo", "--reason", "known")
    box.ask("signoff", "fees", "2026-09", "--by", "Cleo", "--run", first["small"]["run_id"])
    said.append(deliver("d2", "b,2026-09-14,north,Madeup B,b@example.test,5.00"))
    box.feed("fees", dataset("receipts", columns), dataset("fixed", columns, files="receipts*"))
    said.append(deliver("d2", "a,2026-09-14,,Madeup C,c@example.test,1.00").ok())
    said.append(box.run("restatements"))
    after = box.evidence(
        "select rule, status from exceptions where rule in ('not_null_rule', 'keyless_rule', 'small') order by all"
    )
    said.append(deliver("d3", "c,2026-09-14,north,Madeup,D,d@example.test,1.00"))
    box.model("broken", "select cast(contact as integer) as n from {{ ref('receipts') }}", publish=True)
    said.append(box.run("publish", "--hold", "fees"))
    return SimpleNamespace(box=box, first=first, after=after, said=[each.out + each.err for each in said])


def test_no_other_column_and_no_personal_one_is_recorded_or_shown(school):
    home = school.box.home
    with duckdb.connect() as db:
        lines = [body for (body,) in db.sql(f"select body from '{home}/ledger/*.parquet'").fetchall()]
    files = [path.read_text() for path in (*home.glob("reports/*/*"), *home.glob("dbt/*.log"))]
    assert [each[:300] for each in (*lines, *files, *school.said) if any(secret in each for secret in SECRETS)] == []
    conflict, _, restated, ragged, broken = school.said[1:]
    assert "email has changed" in conflict
    assert "receipt: a" in restated
    assert "changed: pupil, contact" in restated
    assert "line 2: a text (not shown, since it may be personal) has 7 cells" in ragged
    assert "Conversion Error: the rest is not shown" in broken


def test_an_exception_has_the_key_and_what_failed(school):
    subjects = {rule: each["subject"] for rule, each in school.first.items()}
    assert subjects["not_null_rule"] == {"receipt": "a", "campus": None}
    assert subjects["small"] == {"receipt": "a", "amount_minor": "100"}
    assert list(subjects["keyless_rule"]) == ["campus", "row"]
    assert school.first["records_match_rule"]["target_value"] == '{"contact":"(personal)"}'


def test_an_acceptance_ends_when_a_column_that_is_not_shown_changes(school):
    expected = [("keyless_rule", "open"), ("keyless_rule", "superseded"), ("not_null_rule", "open"), ("small", "open")]
    assert school.after == expected


def test_a_line_that_cannot_be_read_is_named_by_its_first_cell_alone():
    refusal = load(declare(text("id"), text("pupil"), amount()), "id,pupil,amount\na,Madeup,Child,1\n").refusal(
        "SCHEMA_MISMATCH"
    )
    assert "`a | ...` has 4 cells" in refusal


@pytest.mark.parametrize("column", [text("id", personal=True), amount(personal=True)])
def test_what_the_ledger_must_name_cannot_be_personal(column):
    with pytest.raises(ValueError, match="cannot be `personal`"):
        declare(*([text("id")] if column["name"] != "id" else []), column)


@pytest.mark.parametrize(
    ("sql", "holders"),
    [
        ('select email as a, t.email b, upper(trim("Email")) as c, id from t', {"a", "b", "c"}),
        ("select case when email is null then 0 else n end as a, case when n > 0 then email end b from t", {"b"}),
        ("select count(distinct email) as a, max(email) as b, rank() over (order by email) as c from t", {"b"}),
        ("select (select max(email) from u) as a, cast(email as text) b, n + email from t", {"a", "b"}),
        ("select id, 'none' as a, b from t union all select id, 'of ' || email, n from t", {"a"}),
        (
            "with u as (select x from t) (select a, b from u) union (select n, email from t) union select email, n",
            {"a", "b"},
        ),
        ("select a, b from t union all by name select email as b, a from t", {"b"}),
        ("select distinct n as a from t where email is distinct from 'email' -- email as b", set()),
    ],
)
def test_a_value_is_followed_into_the_columns_that_can_hold_it(sql, holders):
    assert {alias.name for alias in aliases_in(sql) if "email" in alias.made_from} == holders
    assert not names_by_place(sql)


@pytest.mark.parametrize(
    ("sql", "holders"),
    [
        ('select s.id as a, to_json(s)::varchar as b from "db"."sales" s where s.id > 0', {"b"}),
        ("select sales as a, (select max(d) from sales) b, left(e, 1) c from sales left join u using (id)", {"a"}),
        ("select row(t.*) as a, count(*) as b, extract(month from d) * d as c from (select * from u) as t", {"a"}),
    ],
)
def test_a_column_may_be_made_of_a_whole_row(sql, holders):
    assert {alias.name for alias in aliases_in(sql) if alias.unqualified & tables_in(sql)} == holders


@pytest.mark.parametrize(
    ("sql", "names"),
    [
        ('select * from "db"."people" t(a, b) join (select id from u) as v (c) using (id)', "a b c"),
        ("with t (a, b) as (select lower(c) as d from {{ ref('u') }} v (e)) select * exclude (f) from t", "a b e"),
        ("select f(a), g(b) as c from (values (1, 2)) as t (d, e) where h(a) and b in (c) order by k(a)", ""),
    ],
)
def test_a_list_of_names_may_stand_for_any_column(sql, names):
    assert names_by_place(sql) == {*names.split()}


@pytest.mark.parametrize(
    ("error", "has_personal", "is_kept"),
    [
        ('Invalid Input Error: Could not parse string "madeup" madeup ^', True, False),
        ("Database Error in model m (models/m.sql) Key (email)=(madeup) already exists", True, False),
        ("Failing row contains (1, madeup, null).", False, False),
        ('Binder Error: column "madeup" not found', True, True),
        ('Binder Error: column "x" not found! Candidate bindings: "madeup"', True, False),
        ("Runtime Error in model m Python model failed: Traceback: KeyError: 'madeup' does not exist", True, False),
        ("Conversion Error: Could not convert string 'madeup' to INT32", False, True),
    ],
)
def test_a_databases_error_loses_the_values_that_it_quotes(error, has_personal, is_kept):
    assert ("madeup" in without_values(error, has_personal)) == is_kept


def test_an_open_exception_loses_a_value_once_its_column_is_declared_personal(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,clerk,Cleo,true\n")
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['id']}}) }}"
    sandbox.write("tests/ask.sql", config + "select id, 'Ask ' || pupil as _detail from {{ ref('pupils') }}")
    sandbox.model("pupils", "select 1 as id, 'Madeup' as pupil")
    for is_personal, detail in ((False, "Ask Madeup"), (True, "(personal)")):
        pupil = {"name": "pupil", "config": {"meta": {"crossfoot": {"personal": is_personal}}}}
        sandbox.write("models/columns.yml", {"models": [{"name": "pupils", "columns": [pupil]}]})
        sandbox.publish().ok()
        assert [each["detail"] for each in sandbox.ask("exceptions", "list")] == [detail]


@pytest.mark.stories
def test_no_earlier_exception_or_signoff_shows_it_again_and_an_acceptance_stands(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,clerk,Cleo,true\n")
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['id', 'pupil']}}) }}"
    for rule in ("kept", "removed"):
        sandbox.write(f"tests/{rule}.sql", config + "select id, pupil, pupil as target_value from {{ ref('pupils') }}")

    def build(ids):
        rows = f"select unnest({ids}) as id, 'Madeup' as pupil, date '2026-09-14' as day"
        sandbox.model("pupils", rows, publish=True, position={"domain": "school", "date": "day"})

    build([1, 2])
    run = sandbox.publish().ok().json["run_id"]
    (first,) = [each for each in sandbox.books.exceptions(rule="kept") if each.subject["id"] == "1"]
    sandbox.books.accept(first.key, by="Cleo", reason="known")
    receipt = sandbox.books.signoff("school", "2026-09", by="Cleo", run=run).signoff
    (sandbox.root / "tests/removed.sql").unlink()
    build([1])
    sandbox.publish().ok()

    pupil = {"name": "pupil", "config": {"meta": {"crossfoot": {"personal": True}}}}
    sandbox.write("models/columns.yml", {"models": [{"name": "pupils", "columns": [pupil]}]})
    for divisor, code in (("'x'::int", 4), ("1", 0)):
        sandbox.model("other", f"select 1 / {divisor} as n", publish=True)
        result = sandbox.publish()
        shown = [path.read_text() for path in Path(result.json["report"]).parent.iterdir()]
        shown += [sandbox.run(*line.split(), "--json").ok().out for line in ("exceptions list --all", "signoffs")]
        sandbox.books.export_evidence(receipt, sandbox.root / f"{code}.zip")
        shown.append(zipfile.ZipFile(sandbox.root / f"{code}.zip").read("rows/pupils.csv").decode())
        assert (result.code, [text[:80] for text in shown if "Madeup" in text]) == (code, [])
    assert sandbox.books.exception(first.key).status == "accepted"
    assert "Madeup" not in sandbox.books.report(run).markdown


def test_check_shows_no_personal_number_as_a_total_or_as_a_columns_name(sandbox):
    sandbox.feed("crm", dataset("people", ["id", column("phone", "bigint", personal=True), column("visits", "bigint")]))
    sandbox.current("crm", "people")
    sandbox.model("listed", "select * from (select id, phone from {{ ref('people') }}) as t (id, tel)", publish=True)
    sandbox.deliver("crm", "d1", {"people": "id,phone,visits\na,7700900123,1\n"})
    sandbox.publish().ok()
    sandbox.deliver("crm", "d2", {"people": "id,phone,visits\nb,7700900456,4321\n"})
    said = sandbox.run("check", "--json").ok().out.replace(",", "")
    assert ("4321" in said, "7700900" in said) == (True, False)
    sandbox.model("wide", "from (pivot {{ ref('people') }} on phone using sum(visits))", publish=True)
    said = sandbox.run("check", "--json").out
    assert ("wide has columns that are named for" in said, "7700900" in said) == (True, False)


def test_a_part_of_a_value_is_withheld_however_a_test_came_by_it(sandbox):
    sandbox.feed(
        "crm", dataset("people", ["id", "town", column("name", personal=True)]), dataset("notes", ["id", "memo"])
    )
    sandbox.current("crm", "people")
    sandbox.current("crm", "notes")
    notes = "id,memo\n1,Ask Quillon Madeup\n2,Trip\n"
    sandbox.deliver("crm", "d1", {"people": "id,town,name\n1,Pune,Quillon Madeup\n", "notes": notes})
    sandbox.write(
        "tests/noted.sql",
        "select id, memo from {{ ref('notes') }}, (select 1 from {{ ref('people') }}) where memo > ''",
    )
    routes = {
        "renamed": "select id, replace(c, ' ', '') as _detail from {{ ref('people') }} as t (id, b, c)",
        "whole_row": "select id, 'Ask ' || left(to_json(p) ->> 'name', 6) as _detail from {{ ref('people') }} as p",
        "unpivoted": "select id, v as _detail from (select id, substr(name, 2) as a from {{ ref('people') }}) "
        "unpivot (v for n in (a))",
        "harmless": "select id, 'Made up in ' || town as _detail from {{ ref('people') }}",
    }
    for name, query in routes.items():
        sandbox.write(f"tests/{name}.sql", "{{ config(severity='warn') }}" + query)
    sandbox.model("names", "select v from {{ ref('people') }}, unnest([name, name]) as t (v)")
    unique = {"name": "v", "data_tests": [{"unique": {"name": "reshaped"}}]}
    sandbox.write("models/names.yml", {"models": [{"name": "names", "columns": [unique]}]})
    sandbox.blocked(1)
    assert dict(sandbox.evidence("select rule, detail from exceptions where rule <> 'noted'")) == {
        "renamed": "(personal)",
        "whole_row": "(personal)",
        "unpivoted": "(personal)",
        "harmless": "Made up in Pune",
        "reshaped": None,
    }
    assert sandbox.books.exceptions(rule="reshaped")[0].subject["unique_field"].startswith("(personal)")
    assert sorted(each.subject["memo"][:10] for each in sandbox.books.exceptions(rule="noted")) == [
        "(personal)",
        "Trip",
    ]


def test_a_title_is_not_quoted_since_it_may_be_a_record_that_has_slipped():
    declared = declare(text("id"), text("email", personal=True), unread_titles=[])
    assert "madeup" not in load(declared, "Madeup 4\nid,email\na,b\n").refusal("SCHEMA_MISMATCH").lower()


@pytest.mark.parametrize("made", [{"expression": "lower(email)"}, {"header": "EMAIL"}])
def test_a_column_that_is_made_of_a_personal_one_must_say_whether_it_is(made):
    def check(**word):
        declared = declare(text("id"), text("email", personal=True), text("contact", **made, **word))
        require_a_word_on_what_is_personal(declared, SimpleNamespace(timezone="UTC"))

    check(personal=True), check(personal=False)
    with pytest.raises(UsageError, match="`contact` is made of `email`"):
        check()


@pytest.mark.parametrize(
    ("table", "stored", "shown"),
    [
        ("restated_records", """'{"key":"b1","narrative":"to \\"Ann\\""}'::json as record""", "(personal)"),
        ("reconciliations", """'[{"narrative": "Ann"}]'::json as statements, false as has_personal_text""", "True"),
        ("bridges", """'r' as rule, '["Ann"]'::json as examples""", "[]"),
        ("month_crossings", """'r' as rule, '["Ann"]'::json as examples""", "[]"),
        ("carried_items", """'r' as rule, '["Ann"]'::json as examples""", "[]"),
        ("signoffs", """'[{"rule":"r","examples":["Ann"]}]'::json as carried, carried as crossings""", '"examples":[]'),
    ],
)
def test_each_table_that_can_hold_a_value_loses_it_once_it_is_personal(table, stored, shown):
    with duckdb.connect() as db:
        withheld = Withheld(db)
        withheld.declared.append((["narrative"], [], 5))
        earlier, later = (
            str(db.sql(withheld.shown(table, f"select {n} as entry, {stored}")).fetchall()) for n in (4, 5)
        )
    assert ("Ann" in earlier, shown in earlier, "Ann" in later) == (False, True, True)


@pytest.mark.stories
def test_neither_a_positions_gate_nor_a_held_write_quotes_a_value(sandbox):
    personal = {"name": "national_id", "config": {"meta": {"crossfoot": {"personal": True}}}}
    sandbox.write("models/columns.yml", {"models": [{"name": "paid", "columns": [personal]}]})
    sandbox.write("tests/sound.sql", "select 1 where false")
    hook = "{{ config(post_hook=\"copy (select national_id::int from {{ this }}) to 'out.csv'\") }}"
    position = {"domain": "pay", "date": "day", "sums": ["amount_minor"], "currency": "INR"}
    for figure, words in (("null", "amount_minor is empty"), ("1", "outside the build then failed")):
        rows = f"select 'Madeup' as national_id, date '2026-09-14' as day, {figure}::bigint as amount_minor"
        sandbox.model("paid", hook + rows, publish=True, position=position)
        said = sandbox.run("publish").out
        assert (words in said, "Madeup" in said) == (True, False), said


@pytest.mark.stories
def test_a_signed_column_is_withheld_however_a_model_came_by_it(sandbox):
    sandbox.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\n*,clerk,Cleo,true\n")
    sandbox.feed("f", dataset("paid", ["id", column("day", "date"), "memo", column("payer", personal=True)]))
    sandbox.deliver(
        "f", "1", {"paid": "id,day,memo,payer\na,2026-09-14,Refund to Madeup,Madeup\nb,2026-09-14,fee,Madeup\n"}
    )
    rows = "{{ crossfoot.current_version(source('f', 'paid')) }}"
    lists = ["*", "* exclude (memo) rename (payer as who)", "* exclude (payer) replace (payer as memo)"]
    lists += ["day, payer.left(5) as a, b: payer, unnest({'c': payer}), columns('payer') as 'd_\\0', #4 as e"]
    for number, listed in enumerate(lists):
        sandbox.model(
            f"m{number}", f"select {listed} from {rows}", publish=True, position={"domain": "f", "date": "day"}
        )
    run = sandbox.publish().ok().json["run_id"]
    sandbox.books.export_evidence(
        sandbox.books.signoff("f", "2026-09", by="Cleo", run=run).signoff, sandbox.root / "e.zip"
    )
    with zipfile.ZipFile(sandbox.root / "e.zip") as file:
        texts = [file.read(f"rows/m{number}.csv").decode() for number in range(len(lists))]
    assert ([text for text in texts if "Made" in text], ",fee," in texts[0]) == ([], True)


@pytest.mark.stories
def test_an_erased_name_or_a_respaced_number_in_another_column_is_withheld(sandbox):
    personal = (column(name, personal=True) for name in ("name", "phone"))
    sandbox.feed("hr", dataset("staff", ["id", *personal, "remark", "memo"]))
    sandbox.current("hr", "staff")
    config = "{{ config(severity='warn', meta={'crossfoot': {'owner': 'clerk', 'key': ['id']}}) }}"
    sandbox.write(
        "tests/remarked.sql", config + "select id, remark as source_value, memo as target_value from {{ ref('staff') }}"
    )
    sandbox.deliver(
        "hr",
        "d1",
        {"staff": "id,name,phone,remark,memo\nS1,Zed Madeup,,call Zed Madeup,\nS2,,07700 900222,,on 077009 00222\n"},
    )
    sandbox.publish().ok()
    sandbox.ask("erase", "hr.staff", "--key", "id=S1", "--by", "Lena", "--reason", "asked")
    sandbox.publish().ok()
    values = sandbox.evidence("select unnest([source_value, target_value]) from exception_events")
    assert set(values) - {(None,)} == {("(personal)",)}


@pytest.mark.stories
def test_a_query_that_is_written_from_personal_rows_is_not_quoted(sandbox):
    sandbox.feed("hr", dataset("staff", ["id", column("name", personal=True)]))
    sandbox.current("hr", "staff")
    sandbox.model(
        "pivoted",
        "{% set found = run_query('select name from ' ~ ref('staff')) if execute else [] %}"
        "select {% for row in found %}1 as of {{ row[0] }}, {% endfor %}id from {{ ref('staff') }}",
    )
    sandbox.deliver("hr", "d1", {"staff": "id,name\nS1,Zed Madeup\n"})
    message = sandbox.blocked(4).messages()
    assert "pivoted did not complete" in message
    assert "Zed" not in message


@pytest.mark.stories
def test_a_conflict_quotes_no_memo_beside_a_personal_column(sandbox):
    sandbox.feed("shop", dataset("receipts", ["id", column("payer", personal=True), "memo", money()], immutable=True))
    sandbox.current("shop", "receipts")
    sandbox.deliver("shop", "d1", {"receipts": "id,payer,memo,amount\na,Quillon Madeup,From Quillon Madeup,1.00\n"})
    sandbox.publish().ok()
    sandbox.deliver("shop", "d2", {"receipts": "id,payer,memo,amount\na,Quillon Madeup,Trip,2.00\n"})
    said = sandbox.blocked(1).out
    assert "memo has changed; amount_minor was 100, is now 200" in said
    assert "Quillon" not in said
