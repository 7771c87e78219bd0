"""Files past a limit are refused, and a long one loads, in a process whose memory is capped."""

import gzip
import io
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

CAPPED = """
import resource, sys
from pathlib import Path
import duckdb
from crossfoot.declarations.datasets import Dataset
from crossfoot.base.money import Places
from crossfoot.intake.reader import DeliveredFile, read

resource.setrlimit(resource.RLIMIT_DATA, (600 << 20, 600 << 20))
folder = Path(sys.argv[1])
db = duckdb.connect(folder / "landing.duckdb", config={"memory_limit": "120MB", "threads": 2})
amount = {"name": "amount", "data_type": "bigint", "currency": "USD", "units": "major"}
dataset = Dataset(feed="f", name="d", key="id", controls=[], columns=[{"name": "id", "data_type": "text"}, amount])
for path in sorted(folder.glob("*_*")):
    reading = read(db, dataset, [DeliveredFile(path, path.name)], {}, "UTC", Places(), "main", "t")
    loaded = db.sql("select count(*), sum(amount), count(*) filter (id::bigint + 2 <> _line) from t").fetchall()[0]
    print(path.name, [failure.message for failure in reading.failures] or loaded)
"""
LONG = 1_500_000


def far_apart_cells():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", "amount")
    return stream.getvalue()


def swollen_workbook():
    stream = io.BytesIO()
    archive = zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with archive, archive.open("xl/workbook.xml", "w") as part:
        for _ in range(513):
            part.write(b" " * (1 << 20))
    return stream.getvalue()


FILES = {
    "long_line.csv": (lambda: b"id,amount\n" + b"x" * 20_000_000, "line 2: the line is longer than the limit"),
    "open_quote.csv": (lambda: b'id,amount\n"' + b"0,1\n" * 2_000_000, "line 2: the line is longer than the limit"),
    "wide_header.csv": (lambda: b"id,amount" + b",x" * 900_000 + b"\n", "more than the limit of 2,000"),
    "wide_row.csv": (lambda: b"id,amount\n0,1" + b"," * 900_000 + b"\n", "more than the limit of 2,000"),
    "one_wide.csv": (lambda: b"id,amount\n" + b"0,1\n" * 9000 + b"," * 1900, "50 times the average row"),
    "many_keys.jsonl": (lambda: b"".join(b'{"k%d": 1}\n' % n for n in range(50_000)), "line 2001: 2,001 columns"),
    "packed_zeros.csv.gz": (lambda: gzip.compress(b"0,1\n" * (1 << 20)) * 2000, "over 200 times its size"),
    "far_apart.xlsx": (far_apart_cells, "more than the limit of 10,000,000 cells"),
    "swollen_parts.xlsx": (swollen_workbook, "more than the limit of 512 MB"),
    "many_rows.csv": (
        lambda: b"id,amount\n" + b"".join(b"%030d,1.25\n" % n for n in range(LONG)),
        f"({LONG}, {LONG * 125}, 0)",
    ),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in FILES.items():
        (folder / name).write_bytes(make())
    done = subprocess.run([sys.executable, "-c", CAPPED, folder], capture_output=True, text=True)
    for name in FILES:
        (folder / name).unlink()
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(line.split(" ", 1) for line in done.stdout.splitlines())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("name", FILES)
def test_under_a_memory_cap(outcomes, name):
    assert FILES[name][1] in outcomes[name]
