"""What it costs to take data where it is: a large bank file, a crowded inbox, and a loader's table."""

import os
import shutil
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import duckdb

from benchmarks.measuring import Measure, agree, medians, tool
from benchmarks.payments import answer_of, rows, write
from benchmarks.publishing import Comparison
from crossfoot.drafting.scaffold import init

ENTRIES_A_DAY = 2000
ENTRY = (
    '<Ntry><Amt Ccy="EUR">{amount}.00</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts>BOOK</Sts><BookgDt><Dt>{day}</Dt></BookgDt>'
    "<ValDt><Dt>{day}</Dt></ValDt><AcctSvcrRef>B{day}-{amount}</AcctSvcrRef><BkTxCd><Domn><Cd>PMNT</Cd><Fmly>"
    "<Cd>RCDT</Cd><SubFmlyCd>ESCT</SubFmlyCd></Fmly></Domn></BkTxCd><NtryDtls><TxDtls><Refs><EndToEndId>INV-{amount}"
    "</EndToEndId></Refs><RltdPties><Dbtr><Nm>Customer {amount}</Nm></Dbtr></RltdPties><RmtInf><Ustrd>Invoice {amount} "
    "of {day}</Ustrd></RmtInf></TxDtls></NtryDtls></Ntry>\n"
)
BALANCE = (
    '<Bal><Tp><CdOrPrtry><Cd>{code}</Cd></CdOrPrtry></Tp><Amt Ccy="EUR">{amount}.00</Amt>'
    "<CdtDbtInd>CRDT</CdtDbtInd><Dt><Dt>{day}</Dt></Dt></Bal>"
)


def write_camt(path: Path, days: int) -> tuple[int, int]:
    """A statement a day, of about 1 MB. Returns the count of the entries and their sum in cents."""
    path.parent.mkdir(parents=True, exist_ok=True)
    amounts = range(1, ENTRIES_A_DAY + 1)
    with path.open("w") as file:
        file.write('<Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.02"><BkToCstmrStmt>')
        for n in range(days):
            day = date(2020, 1, 1) + timedelta(n)
            file.write("<Stmt><Acct><Id><IBAN>DE00MADEUP</IBAN></Id></Acct>")
            file.write(BALANCE.format(code="OPBD", amount=n * sum(amounts), day=day))
            file.write(BALANCE.format(code="CLBD", amount=(n + 1) * sum(amounts), day=day))
            file.writelines(ENTRY.format(amount=amount, day=day) for amount in amounts)
            file.write("</Stmt>")
        file.write("</BkToCstmrStmt></Document>")
    os.utime(path, (0, 1_700_000_000))
    return days * len(amounts), days * sum(amounts) * 100


def bank_project(root: Path, days: int) -> tuple[int, int]:
    init(root, example=False)
    write_camt(root / "sample/statement.xml", 1)
    expected = write_camt(root / "inbox/statement.xml", days)
    tool(
        "crossfoot", "add", "sample/statement.xml", "--inbox", "inbox", "--feed", "bank", "--dataset", "lines", cwd=root
    )
    return expected


def publish_from(root: Path, saved: Path | None = None) -> Measure:
    shutil.rmtree(root / "warehouse", ignore_errors=True)
    if saved:
        shutil.copytree(saved, root / "warehouse")
    return tool("crossfoot", "publish", cwd=root)


def published(root: Path) -> tuple[int, int]:
    with duckdb.connect(root / "warehouse/duckdb/published.duckdb", read_only=True) as db:
        ((count, total),) = db.execute("select count(*), sum(amount_minor) from lines").fetchall()
    return count, total


def bank_file(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    days = {"large": size // 20_000, "small": max(size // 200_000, 1)}
    expected = {name: bank_project(folder / name, count) for name, count in days.items()}
    found = medians({name: partial(publish_from, folder / name) for name in days}, rounds)
    agree("the statements", expected, {name: published(folder / name) for name in days})
    large, small = (f"{(folder / name / 'inbox/statement.xml').stat().st_size / 1e6:.0f} MB" for name in days)
    yield f"A camt.053 of {large} from an inbox", found["large"], small, found["small"]


def crowded_inbox(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    counts = {"crowded": size // 100, "quiet": 0}
    for name, count in counts.items():
        bank_project(folder / name, 1)
        for n in range(count):
            write(folder / name / f"inbox/advice_{n}.pdf", "made up")
            os.utime(folder / name / f"inbox/advice_{n}.pdf", (0, 1_700_000_000))
        publish_from(folder / name)
    found = medians({name: partial(tool, "crossfoot", "publish", cwd=folder / name) for name in counts}, rounds)
    yield f"A run with {counts['crowded']:,} other files in its inbox", found["crowded"], "none", found["quiet"]


def captured_table(folder: Path, size: int, rounds: int) -> Iterator[Comparison]:
    count = size // 10
    init(folder, example=False)

    def load(select: str) -> None:
        (folder / "target").mkdir(exist_ok=True)
        with duckdb.connect(folder / "target/dev.duckdb") as db:
            db.execute("set enable_progress_bar = false; create schema if not exists app")
            db.execute(
                "create or replace table app.lines as "
                f"select payment_id as id, * exclude (payment_id, version), 'INR' as currency from ({select})"
            )

    load(rows(f"from range({count})"))
    write(folder / "models/app.yml", {"sources": [{"name": "app", "tables": [{"name": "lines"}]}]})
    tool("crossfoot", "add", "app.lines", "--feed", "loaded", cwd=folder)
    first = medians({"first": partial(publish_from, folder)}, rounds)["first"]
    shutil.copytree(folder / "warehouse", folder / "saved")
    still = medians({"still": partial(publish_from, folder, folder / "saved")}, rounds)["still"]
    changed = rows(f"from range({count})", "case when n % 100 = 0 then 2 else 1 end")
    load(changed)
    later = medians({"later": partial(publish_from, folder, folder / "saved")}, rounds)["later"]
    agree("the captured table", answer_of(changed), published(folder))
    yield f"A table of {count:,} rows of which 1% changed", later, "its first capture", first
    yield "The same", later, "a run that finds no change", still
