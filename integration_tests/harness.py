"""Drive the real commands on small projects, without paying for dbt's imports each time."""

import csv
import hashlib
import io
import json
import multiprocessing
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import duckdb
import pytest
import yaml

from crossfoot import Books
from crossfoot.drafting import scaffold
from jinja_cache import share_compiled_templates

REPO = Path(__file__).parents[1]
# Before Python 3.12.8, the fork server does not get `sys.path`, and passes over what it cannot import.
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parent)]))
_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [
        "dbt.cli.main",
        "dbt.task.build",
        "dbt.adapters.duckdb",
        "crossfoot.cli",
        "crossfoot.books",
        "harness",
        "warm_start",
    ]
)


def public_data(name):
    folder = REPO.parent / "shared" / "data" / name
    if not folder.is_dir():
        pytest.skip(f"the public data set {name} is not beside this checkout")
    return folder


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out.strip(), f"exit {self.code} with no output: {self.err}"
        return json.loads(self.out)

    @property
    def codes(self):
        return sorted(failure["code"] for failure in self.json["failures"])

    def messages(self, code=None):
        return "\n".join(failure["message"] for failure in self.json["failures"] if code in (None, failure["code"]))

    def ok(self):
        assert self.code == 0, f"exit {self.code}\n{self.out}\n{self.err}"
        return self


def _child(program, arguments, cwd, environment, folder, before):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, name in ((1, "out"), (2, "err")):
        os.dup2(os.open(Path(folder, name), os.O_WRONLY | os.O_CREAT), descriptor)
    if before:
        before()
    else:
        # Those with a `before` may fill the disk or count its writes.
        share_compiled_templates()
    if program == "dbt":
        from dbt.cli.main import cli

        sys.argv = ["dbt", *arguments]
        cli(arguments)
    from crossfoot.cli import main

    main(arguments)


class Running:
    """A command in a process of its own. `before` is a module-level function, called there first."""

    def __init__(self, program, arguments, cwd, env=None, before=None):
        self.folder = Path(tempfile.mkdtemp(prefix="crossfoot-test-"))
        environment = {**os.environ, "DBT_SEND_ANONYMOUS_USAGE_STATS": "false", **(env or {})}
        work = (program, [str(argument) for argument in arguments], cwd, environment, self.folder, before)
        self.process = _processes.Process(target=_child, args=work)
        self.process.start()

    def result(self):
        self.process.join()
        out, err = (path.read_text() if path.exists() else "" for path in (self.folder / "out", self.folder / "err"))
        shutil.rmtree(self.folder)
        assert "Traceback" not in err, err
        return Result(self.process.exitcode, out, err)


def crossfoot(*arguments, cwd=REPO, env=None, before=None):
    return Running("crossfoot", arguments, cwd, env, before).result()


def dbt(*arguments, cwd, env=None):
    return Running("dbt", arguments, cwd, env).result()


def part_of_the_evidence(box, receipt, name):
    with tempfile.TemporaryDirectory() as folder:
        box.books.export_evidence(receipt, Path(folder, "evidence.zip"))
        with zipfile.ZipFile(Path(folder, "evidence.zip")) as file:
            return file.read(name).decode()


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def column(name, data_type="varchar", **settings):
    return {"name": name, "data_type": data_type, **({"config": {"meta": {"crossfoot": settings}}} if settings else {})}


def money(name="amount_minor", currency="INR"):
    return column(name, "bigint", header="amount", currency=currency, units="major")


def dataset(name, columns, **settings):
    meta = {"crossfoot": {"key": ["id"], "controls": [], **settings}}
    return {
        "name": name,
        "config": {"meta": meta},
        "columns": [column(c) if isinstance(c, str) else c for c in columns],
    }


class Sandbox:
    """A project made by `crossfoot init`."""

    before = None
    """The hook for each command that is given none."""

    def __init__(self, root, example=False):
        self.root = Path(root) / "books"
        self.home = self.root / "warehouse" / "duckdb"
        self.options = []
        self.env = {}
        scaffold.init(self.root, example)

    @property
    def books(self):
        return Books(self.root)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else yaml.safe_dump(content, sort_keys=False)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def restore(self, name):
        """Become a project that an earlier Crossfoot stored, and then install today's package in it."""
        with tarfile.open(Path(__file__).parent / "stored_state" / f"{name}.tar.xz") as archive:
            for member in archive:
                self.write(member.name, archive.extractfile(member).read())
        scaffold.init(self.root, example=False)

    def feed(self, name, *datasets, **settings):
        meta = {"crossfoot_feed": {"deliveries": f"deliveries/{name}", "timezone": "Asia/Kolkata", **settings}}
        self.write(
            f"models/{name}.yml", {"sources": [{"name": name, "config": {"meta": meta}, "tables": list(datasets)}]}
        )
        (self.root / "deliveries" / name).mkdir(parents=True, exist_ok=True)

    def model(self, name, sql, **settings):
        config = "{{ config(meta=" + repr({"crossfoot": settings}) + ") }}\n" if settings else ""
        self.write(f"models/{name}.sql", config + sql)

    def current(self, feed, name, alias=None, **settings):
        """Publish a dataset's current rows."""
        sql = f"select * from {{{{ crossfoot.current_version(source('{feed}', '{name}')) }}}}"
        self.model(alias or name, sql, publish=True, **settings)

    def deliver(self, feed, name, files, claims=None, **manifest):
        """`files` maps a resource, or a file name, to its content. `claims` overrides what the manifest says of one."""
        folder = f"deliveries/{feed}/{name}"
        shutil.rmtree(self.root / folder, ignore_errors=True)
        resources = []
        for file, content in files.items():
            resource = file.split(".")[0]
            path = self.write(
                f"{folder}/{file if '.' in file else file + '.csv'}",
                as_csv(content) if isinstance(content, list) else content,
            )
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            resources.append(
                {"name": resource, "path": path.name, "hash": f"sha256:{digest}", **(claims or {}).get(resource, {})}
            )
        self.write(f"{folder}/datapackage.json", json.dumps({**manifest, "resources": resources}))
        return self.root / folder

    def waive(self, waivers):
        """Each is a feed, a delivery, and the code to allow or None to skip it."""
        for feed, delivery, code in waivers:
            if code:
                self.books.allow(feed, delivery, code, by="asha", reason="agreed")
            else:
                self.books.skip(feed, delivery, by="asha", reason="agreed")

    def start(self, *arguments, env=None, before=None):
        environment = {**self.env, **(env or {})}
        return Running("crossfoot", [*arguments, *self.options], self.root, environment, before or self.before)

    def run(self, *arguments, env=None, before=None):
        return self.start(*arguments, env=env, before=before).result()

    def ask(self, *arguments):
        """The JSON of a command that must succeed."""
        return self.run(*arguments, "--json").ok().json

    def publish(self, *arguments, env=None, before=None):
        return self.run("publish", "--json", *arguments, env=env, before=before)

    def blocked(self, code, *arguments, env=None):
        """Publish, expecting that exit code and no change to anything committed."""
        before = self.committed()
        result = self.publish(*arguments, env=env)
        assert (result.code, result.json["outcome"]) == (code, "blocked"), result.out
        assert self.committed() == before
        return result

    def dbt(self, *arguments, env=None):
        return dbt(*arguments, *self.options, cwd=self.root, env={**self.env, **(env or {})})

    def _query(self, file, sql):
        with duckdb.connect(self.home / file, read_only=True) as db:
            db.execute("set timezone = 'UTC'")
            return db.execute(sql).fetchall()

    def published(self, sql):
        return self._query("published.duckdb", sql)

    def evidence(self, sql):
        return self._query("evidence.duckdb", sql)

    def replica(self, feed, name, columns):
        """The stored versions of a dataset, in order, without those that a late delivery has superseded."""
        files = f"{self.home}/replica/{feed}_{name}_????????/*.parquet"
        standing = self.evidence(f"select run_id || ' ' || delivery from deliveries where feed = '{feed}'")
        stored = (
            f"select * exclude (filename) from read_parquet('{files}', union_by_name = true, filename = true) "
            "where list_contains(?, parse_filename(filename, true) || ' ' || _delivery)"
        )
        with duckdb.connect() as db:
            return db.execute(f"select {columns} from ({stored}) order by all", [[n for (n,) in standing]]).fetchall()

    def committed(self):
        """The bytes of the replica, the release and kept tables, and the checkpoints."""
        files = [*self.home.glob("replica/*/*"), *self.home.glob("published.duckdb"), *self.home.glob("kept/*")]
        has_run = (self.home / "evidence.duckdb").exists()
        checkpoints = self.evidence("select feed, delivery from deliveries order by all") if has_run else []
        return {file: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}, checkpoints
