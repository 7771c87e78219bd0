"""A small project that makes every kind of durable write, and what a run leaves of it."""

import copy
import shutil
from dataclasses import dataclass
from pathlib import Path

import duckdb

from crossfoot.dbt_bridge.project import Project
from crossfoot.ledger.opening import for_reading
from harness import Sandbox, column, dataset, money

HEADER, TOTALS = "id,agent,day,amount\n", "agent,n,amount\n"
FIRST = {
    "sales": HEADER + "1,x,2026-09-14,10.00\n2,y,2026-09-14,900.00\n",
    "totals": TOTALS + "x,1,10.00\ny,1,900.00\n",
}
# It corrects the sale that was an exception, and brings another.
SECOND = {
    "sales": HEADER + "2,y,2026-09-14,9.00\n3,x,2026-09-15,700.00\n",
    "totals": TOTALS + "x,1,700.00\ny,1,9.00\n",
}
OLD = {"sales": [("1", 1000), ("2", 90000)], "sales_history": [("1", 1000, True), ("2", 90000, True)]}
NEW = {
    "sales": [("1", 1000), ("2", 900), ("3", 70000)],
    "sales_history": [("1", 1000, True), ("2", 900, True), ("2", 90000, False), ("3", 70000, True)],
}
HISTORY = "select id, amount_minor, dbt_valid_to is null from {} order by 1, 2, 3"
# What people ask of stored state. Later code may add to the answers, and change none.
QUESTIONS = ("runs", "signoffs", "restatements", "exceptions list --all")


def holds(now, then):
    """Whether an answer still says all that it said."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def declare(box):
    control = {"resource": "totals", "by": ["agent"], "count": "n", "sums": ["amount_minor"]}
    box.feed("shop", dataset("sales", ["id", "agent", column("day", "date"), money()], controls=[control]))
    box.current("shop", "sales", position={"domain": "shop", "date": "day", "by": ["agent"], "sums": ["amount_minor"]})
    box.write("seeds/crossfoot_roles.csv", "domain,role,person,may_sign\nshop,clerk,asha,true\n")
    box.write(
        "snapshots/sales_history.sql",
        "{% snapshot sales_history %}\n"
        "{{ config(unique_key='id', strategy='check', check_cols='all', meta={'crossfoot': {'publish': true}}) }}\n"
        "select * from {{ ref('sales') }}\n{% endsnapshot %}\n",
    )
    box.write(
        "tests/sales_are_modest.sql",
        "{{ config(severity='warn', meta={'crossfoot': {'domain': 'shop', 'owner': 'clerk', 'key': ['id']}}) }}\n"
        "select id from {{ ref('sales') }} where amount_minor > 50000\n",
    )
    box.deliver("shop", "d1", FIRST, created="2026-09-14T23:00:00+05:30")


def deliver_second(box):
    box.deliver("shop", "d2", SECOND, created="2026-09-15T23:00:00+05:30")


def at(root, like):
    """The project that is in that folder."""
    box = copy.copy(like)
    box.root, box.home = Path(root), Path(root) / like.home.relative_to(like.root)
    return box


def copy_of(box, root):
    shutil.copytree(box.root, root, symlinks=True)
    return at(root, box)


def ledger(box, sql):
    with for_reading(Project(box.root)) as (opened, _):
        return opened.db.execute(sql).fetchall()


def outcomes(box):
    return [outcome for (outcome,) in ledger(box, "select outcome from runs order by first_entry")]


def release(box):
    """The checkpoint that the release is labelled with, once it is known to hold that delivery's rows throughout."""
    with duckdb.connect(box.home / "published.duckdb", read_only=True) as db:
        return label_of(db)


def label_of(db):
    ((label,),) = db.execute("select delivery from crossfoot_release").fetchall()
    rows = {
        "sales": db.execute("select id, amount_minor from sales order by all").fetchall(),
        "sales_history": db.execute(HISTORY.format("sales_history")).fetchall(),
    }
    assert rows == {"d1": OLD, "d2": NEW}[label]
    return label


def state(box):
    """All that a run commits, without what differs between any two runs: their ids and times."""
    with for_reading(Project(box.root)) as (opened, _):

        def ask(sql):
            return opened.db.execute(sql).fetchall()

        kept = [name for (name,) in ask("select kept_as from carried order by entry")]
        assert box.published("select run_id from crossfoot_release") == [(opened.runs.live().run_id,)]
        found = {
            "checkpoints": ask("select feed, delivery, number from deliveries order by all"),
            "versions added": ask("select sum(rows_added) from runs"),
            "exceptions": ask("select key, subject, status from exceptions order by all"),
            "positions": ask("select * exclude (run_id) from positions order by all"),
            "unfinished": ask("from runs where outcome = 'unfinished'"),
        }
    snapshots = []
    for name in kept:
        with duckdb.connect(box.home / "kept" / f"{name}.duckdb", read_only=True) as db:
            snapshots.append(db.execute(HISTORY.format("kept")).fetchall())
    return found | {
        "release": release(box),
        # Every file is read, so a segment that a failed run left behind shows.
        "replica": box.replica("shop", "sales", "* exclude (_as_of)"),
        "snapshots": snapshots,
        "left behind": [
            path.name
            for path in (*box.home.glob("staged/*"), *box.home.glob("scratch/*"), *box.home.glob("kept/carried*"))
            if path.name.removesuffix(".duckdb") not in kept
        ],
    }


@dataclass
class Baseline:
    pending: Sandbox
    """With d1 published and d2 waiting. Tests work on copies."""
    first_run: str
    undisturbed: dict

    def heals(self, box):
        """The next run ends exactly where an undisturbed one does."""
        box.publish().ok()
        assert state(box) == self.undisturbed


def baseline(tmp_path_factory):
    box = Sandbox(tmp_path_factory.mktemp("faults"))
    declare(box)
    first = box.publish().ok().json["run_id"]
    deliver_second(box)
    twin = copy_of(box, box.root.with_name("undisturbed"))
    twin.publish().ok()
    expected = state(twin)
    assert (expected["release"], expected["versions added"], expected["left behind"]) == ("d2", [(4,)], [])
    assert expected["snapshots"] == [OLD["sales_history"], NEW["sales_history"]]
    assert sorted(status for _, _, status in expected["exceptions"]) == ["open", "resolved_at_source"]
    return Baseline(box, first, expected)
