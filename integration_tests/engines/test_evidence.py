"""Signed rows, stored versions and comments, on each server."""

from harness import column, dataset, money
from sites import Site


def test_a_file_with_a_personal_column_in_its_keys_place_is_not_quoted(tmp_path, server):
    site = Site(tmp_path, *server)
    site.feed(site.name, dataset("people", ["id", column("email", personal=True)]))
    site.current(site.name, "people")
    site.deliver(site.name, "d1", {"people": "id,email\n1,q@example.test\n"})
    site.publish().ok()
    site.deliver(site.name, "d2", {"people": "email,id\n2,q@example.test\n3,q@example.test\n"})
    said = site.publish().messages("DUPLICATE_KEY")
    assert ("may have changed places" in said, "example.test" in said) == (True, False)


def test_what_a_server_holds_is_signed_described_and_proved(tmp_path, server):
    site = Site(tmp_path, *server)
    site.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nfees,lead,Lena,true\n")
    site.feed(site.name, dataset("receipts", ["id", column("day", "date"), money()]))
    site.current(site.name, "receipts", position={"domain": "fees", "date": "day", "sums": ["amount_minor"]})
    docs = {"persist_docs": {"relation": True, "columns": True}}
    described = {"name": "receipts", "description": "Fees' receipts", "config": docs}
    site.write("models/docs.yml", {"models": [described | {"columns": [{"name": "id", "description": "Its number"}]}]})

    def publish(name, day):
        site.deliver(site.name, name, {"receipts": f"id,day,amount\na,2026-09-{day},1.00\n"})
        return site.publish()

    first = publish("d1", 14).ok().json["run_id"]
    site.ask("signoff", "fees", "2026-09", "--by", "Lena", "--run", first)
    publish("d2", 15).ok()
    assert site.evidence("select status from {ledger}.signoff_states") == [("records_changed",)]
    comment = {
        "postgres": "select obj_description(cast('{published}.receipts' as regclass))",
        "trino": "select comment from system.metadata.table_comments "
        "where schema_name = '{published}' and table_name = 'receipts'",
    }
    assert site.sql(comment[site.engine]) == [("Fees' receipts",)]

    (table,), *_ = site.evidence("select name from {ledger}.stored_files where of_run is not null")
    site.sql(f"update {{replica}}.{table} set day = date '2026-01-01' where _crossfoot_run = '{first}'")
    assert site.publish().codes == ["STORE_ALTERED"]
    (problem,) = site.run("verify", "--json").json["stored"]["problems"]
    assert f"run {first} stored have been altered" in problem
