"""What a manifest says of its files, and the checksum files that `pack` takes claims from. All data is made up."""

import hashlib
import json
from datetime import date, datetime

import pytest

from crossfoot.base.failures import Failure, UsageError
from crossfoot.intake import transfer
from crossfoot.intake.manifest import InvalidManifestError, Manifest, read_manifest
from crossfoot.intake.pack import pack
from reader_cases import declare, load, money, text, typed, workbook


def read_cells(column, stated, cells, **schema):
    content = f"id|{column['name']}\n" + "".join(f"a|{cell}\n" for cell in cells)
    fields = [{"name": "id"}, {"name": column["name"], **stated}]
    return load(declare(text("id"), column), content, schema={"fields": fields, **schema})


@pytest.mark.parametrize(
    ("column", "stated", "cells", "expected"),
    [
        (money(currency="KWD"), {"type": "number", "groupChar": ".", "decimalChar": ","}, ["1.250"], [1250000]),
        (money(), {"type": "integer", "groupChar": ","}, ["1,250"], [125000]),
        (money(), {"type": "number", "groupChar": " ", "decimalChar": ","}, ["1 250,5"], [125050]),
        (money(), {"type": "geopoint"}, ["1,50"], [150]),
        (money(), {"missingValues": [{"value": "-99", "label": "refused"}]}, ["-99", "1"], [None, 100]),
        (typed("n", "integer"), {"type": "integer", "bareNumber": False}, ["95%", "EUR -5"], [95, -5]),
        (typed("day", "date"), {"type": "date", "format": "%m/%d/%Y"}, ["01/02/2026"], [date(2026, 1, 2)]),
        (typed("day", "date"), {"type": "date", "format": "fmt:DD/MM/YYYY"}, ["01/02/2026"], [date(2026, 2, 1)]),
        (
            typed("at", "timestamp"),
            {"type": "datetime", "format": "%d.%m.%Y %H:%M:%S.%f"},
            ["01.02.2026 10:00:00.25"],
            [datetime(2026, 2, 1, 10, 0, 0, 250000)],
        ),
        (
            typed("b", "boolean"),
            {"trueValues": ["0", "ja"], "falseValues": ["1"]},
            ["0", "ja", "1"],
            [True, True, False],
        ),
    ],
)
def test_a_table_schema_is_honoured(column, stated, cells, expected):
    assert read_cells(column, stated, cells).values(column["name"]) == expected


def test_a_fields_missing_values_replace_the_schemas():
    assert read_cells(text("x"), {}, ["NA", "-"], missingValues=["", "NA"]).values("x") == [None, "-"]
    assert read_cells(text("x"), {"missingValues": ["-"]}, ["NA", "-"], missingValues=["NA"]).values("x") == [
        "NA",
        None,
    ]


@pytest.mark.parametrize(
    ("column", "stated", "cell", "cause"),
    [
        (money(decimal_mark="."), {"decimalChar": ","}, "1", "`decimal_mark` is `.`; correct one"),
        (money(decimal_mark=","), {"type": "number"}, "1.250", "has a decimal point by the manifest"),
        (money(), {"type": "number"}, "1.250", "ambiguous"),
        (money(), {"decimalChar": "@"}, "1@5", "cannot be honoured"),
        (money(), {"bareNumber": False}, "€5", "does not agree"),
        (money(), {"missingValues": "NA"}, "1", "cannot be honoured"),
        (typed("day", "date", format="%d/%m/%Y"), {"type": "date", "format": "%m/%d/%Y"}, "01/02/2026", "correct one"),
        (typed("day", "date"), {"type": "date", "format": "%G-%V-%u"}, "2026-01-2", "`%G`"),
        (typed("b", "boolean"), {"trueValues": ["ja"], "falseValues": ["nee"]}, "1", "neither `trueValues`"),
    ],
)
def test_a_table_schema_that_cannot_be_honoured_is_refused(column, stated, cell, cause):
    (failure,) = read_cells(column, stated, [cell]).reading.failures
    assert cause in failure.message


def test_a_schemas_fields_go_by_name_and_then_by_place():
    grouped = {"groupChar": "."}
    for fields in ([{"name": "Amount", **grouped}, {"name": "id"}], [{"name": "a"}, {"name": "b", **grouped}]):
        assert load(declare(), "id,amount\na,1.250\n", schema={"fields": fields}).values("amount") == [125000]
    lost = load(declare(), "id,amount\na,1.25\n", schema={"fields": [{"name": "total", **grouped}]})
    assert "`total` is not one of the columns" in lost.refusal("SCHEMA_MISMATCH")
    swapped = load(declare(has_header=False), "1,2\n", schema={"fields": [{"name": "amount"}, {"name": "id"}]})
    assert "declare `header: column2`" in swapped.refusal("SCHEMA_MISMATCH")


BOOK = workbook(Old=[["id", "amount"], ["z", 9]], New=[["id", "amount"], ["#b", 2], ["a", 1]])


@pytest.mark.parametrize(
    ("files", "dialect"),
    [
        ("id; amount\na; 1\n", {"csv": {"delimiter": ";", "skipInitialSpace": True}, "headerCase": False}),
        ('id,amount\n"x\ny",5\na,1\nb,2\n', {"commentRows": [2, 4], "skipBlankRows": True}),
        (BOOK, {"excel": {"sheet": "New"}, "commentChar": "#"}),
        (BOOK, {"excel": {"sheet": 2}, "commentRows": [2]}),
        ({"a.jsonl": '{"id": "a", "amount": 1}\n'}, {"json": {"keyed": True, "keys": ["id", "amount"]}}),
        ({"a.jsonl": '["id", "amount"]\n["a", 1]\n'}, {}),
    ],
    ids=range(6),
)
def test_the_dialects_that_frictionless_writes(files, dialect):
    assert load(declare(), files, dialect=dialect).values("id", "amount") == [("a", 100)]


def deliver(folder, files, hashed, **resource):
    for name, content in files.items():
        (folder / name).write_text(content)
    claims = {"name": "d", "hash": hashlib.md5(hashed.encode()).hexdigest(), "bytes": len(hashed), **resource}
    (folder / "datapackage.json").write_text(json.dumps({"resources": [claims]}))
    return transfer.receive(folder, read_manifest(folder).resources[0], folder / ".copy")


def read_received(received, dataset=None):
    file = received.file
    stated = {"dialect": file.dialect, "schema": file.schema, "part_sizes": file.part_sizes}
    return load(dataset or declare(), {file.name: file.path}, **stated)


ONE, TWO = "id,amount\na,1\n", "id,amount\nb,2\n"
ARRAY = {"path": ["1.csv", "2.csv"]}


@pytest.mark.parametrize(
    ("first", "second", "hashed", "paths"),
    [
        (ONE, TWO, ONE + TWO, ARRAY),
        (ONE, TWO, ONE + "b,2\n", {"path": "1.csv", "extrapaths": ["2.csv"]}),
        (ONE, "b,2\n", ONE + "b,2\n", ARRAY),
        (ONE.strip(), TWO, ONE.strip() + TWO, ARRAY),
        (ONE + "b", ",2\n", ONE + "b,2\n", ARRAY),
    ],
)
def test_a_resource_in_parts_is_one_table(tmp_path, first, second, hashed, paths):
    received = deliver(tmp_path, {"1.csv": first, "2.csv": second}, hashed, **paths)
    assert received.facts["2.csv"]["sha256"] == hashlib.sha256(second.encode()).hexdigest()
    result = read_received(received)
    assert (result.values("id", "amount"), result.reading.counts) == ([("a", 100), ("b", 200)], {"1.csv": {2}})


def test_no_record_of_a_part_is_lost(tmp_path):
    assert deliver(tmp_path, {"1.csv": ONE}, ONE, **ARRAY).code == "FILE_MISSING"
    assert deliver(tmp_path, {"2.csv": "b,2\n"}, ONE, **ARRAY).code == "DIGEST_MISMATCH"
    equal = deliver(tmp_path, {"1.csv": "a,1\n", "2.csv": "a,1\n"}, "a,1\na,1\n", **ARRAY)
    assert read_received(equal, declare(has_header=False)).values("id") == ["a", "a"]
    assert "cannot be joined" in load(declare(), BOOK, part_sizes=[1, 1]).refusal("SCHEMA_MISMATCH")
    for paths in (["1.csv", "../2.csv"], ["1.csv", "1.csv"], []):
        with pytest.raises(InvalidManifestError):
            deliver(tmp_path, {}, ONE, path=paths)


def test_a_schema_or_a_dialect_in_a_file_of_its_own(tmp_path):
    content = "id~amount\nNA~1\n"
    files = {"1.csv": content, "s.json": '{"fields": [], "missingValues": ["NA"]}', "d.json": '{"delimiter": "~"}'}
    received = deliver(tmp_path, files, content, path="1.csv", schema="s.json", dialect="d.json")
    assert read_received(received).values("id", "amount") == [(None, 100)]
    assert transfer.data_files(tmp_path) == ["1.csv"]
    remote = deliver(tmp_path, {}, content, path="1.csv", schema="https://example.com/s.json", dialect="d.json")
    assert "no JSON file in the delivery's folder" in read_received(remote).refusal("SCHEMA_MISMATCH")
    assert isinstance(deliver(tmp_path, {}, content, path="1.csv", dialect="../d.json"), Failure)


def test_the_digest_of_an_imported_manifest_is_what_format_1_stored():
    resource = {"name": "A-b", "path": "./a.csv", "hash": "0" * 32, "schema": 5}
    manifest = Manifest.model_validate({"created": "2026-09-14T10:00:00Z", "sequence": 3, "resources": [resource]})
    assert manifest.digest == "9c1484b5d96eda0580e51c96c93c4134c49c25f7607391e04ccc081322db08ac"


SHA, MD5, WRONG = hashlib.sha256(ONE.encode()).hexdigest(), hashlib.md5(ONE.encode()).hexdigest(), "0" * 64
SIGNED = "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{}\n-----BEGIN PGP SIGNATURE-----\n\nabc\n"


def packed(folder, name, content):
    (folder / "sales.csv").write_text(ONE)
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return {resource["path"]: resource["hash"] for resource in pack(folder, None, None, {}).manifest["resources"]}


@pytest.mark.parametrize(
    ("name", "content", "claim"),
    [
        ("delivery.ctl", f"{WRONG}  sales.csv\n", f"sha256:{WRONG}"),
        ("list.csv", f"SHA2-256(out/sales.csv)= {WRONG}\n", f"sha256:{WRONG}"),
        ("proof", f"SHA256 (sales.csv) = {WRONG}\nMD5(sales.csv)= {MD5}\n", f"sha256:{WRONG}"),
        ("proof.txt", f"{MD5} sales.csv\r\n".encode("utf-16"), f"md5:{MD5}"),
        ("proof.asc", SIGNED.format(f"{WRONG} *sales.csv"), f"sha256:{WRONG}"),
        ("sales.csv.ok", WRONG, f"sha256:{WRONG}"),
        ("sales.sha256", f"{WRONG}  -\n", f"sha256:{WRONG}"),
        ("proof.txt", f"SHA2-256(stdin)= {WRONG}\n", f"sha256:{WRONG}"),
        ("proof.txt", MD5, f"md5:{MD5}"),
    ],
    ids=range(9),
)
def test_a_checksum_file_is_known_by_its_content(tmp_path, name, content, claim):
    assert packed(tmp_path, name, content) == {"sales.csv": claim}
    assert transfer.data_files(tmp_path) == ["sales.csv"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("checksums.txt", f"file,digest\nsales.csv,{SHA}\n"),
        ("ids.txt", f"{MD5}\n{'1' * 32}\n"),
        ("ids.txt", f"{'1' * 32}\n"),
        ("payments.tsv", f"{MD5}\t12.50\n"),
        ("check.txt", f"{MD5}\t12.50\n"),
    ],
    ids=range(5),
)
def test_a_data_file_is_never_taken_for_one(tmp_path, name, content):
    assert packed(tmp_path, name, content).keys() == {name, "sales.csv"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("proof", f"{SHA}  sales.csv\n{SHA[:20]}", "line 2 is not a line"),
        ("sales.csv.sha256", SHA[:20], "line 1 is not a line"),
        ("proof", f"SHA3-256(sales.csv)= {SHA}\n", "none of md5"),
    ],
    ids=range(3),
)
def test_a_checksum_file_that_cannot_be_used_is_not_passed_over(tmp_path, name, content, cause):
    with pytest.raises(UsageError, match=cause):
        packed(tmp_path, name, content)
