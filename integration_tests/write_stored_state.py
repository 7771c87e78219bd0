"""Write the fixture of today's stored state: `python integration_tests/write_stored_state.py [NAME...]`.

Run it once for each new format, and keep the older archives: every later version must open all of them.
"""

import getpass
import io
import json
import socket
import sys
import tarfile
import tempfile
from pathlib import Path

import duckdb

from crossfoot.ledger.schema import FORMAT
from fault_project import QUESTIONS, declare, deliver_second
from harness import REPO, Sandbox
from office import play_office
from stored_projects import play_school, play_shop

FIXTURES = Path(__file__).parent / "stored_state"
LOGIN = "operator"
# The package comes back with `crossfoot init`, and the rest is made again by any run.
LEFT_OUT = {
    "vendor",
    "dbt_packages",
    "target",
    "logs",
    "dbt",
    "reports",
    "lock",
    "ledger.lock",
    "evidence.duckdb",
    "evidence.sql",
    ".github",
    ".pre-commit-config.yaml",
    ".user.yml",
}


def play(box):
    declare(box)
    first = box.publish().ok().json["run_id"]
    box.ask("signoff", "shop", "2026-09-14", "--by", "asha", "--run", first)
    box.deliver(
        "shop", "d1a", {"sales": "id,agent,day,amount\n9,x,2026-09-14,1.00\n", "totals": "agent,n,amount\nx,1,2\n"}
    )
    box.blocked(1)
    box.ask("skip", "shop", "d1a", "--by", "asha", "--reason", "sent by mistake")
    deliver_second(box)
    box.publish().ok()
    (large,) = (each for each in box.ask("exceptions", "list") if each["rule"] == "sales_are_modest")
    box.ask("exceptions", "accept", large["key"], "--by", "asha", "--reason", "a yearly order")
    box.write("answers.json", json.dumps({question: box.ask(*question.split()) for question in QUESTIONS}))


def readable(path):
    if path.suffix != ".parquet":
        return path.read_bytes()
    return repr(duckdb.execute("select columns(*)::varchar from read_parquet(?)", [str(path)]).fetchall()).encode()


def write(fixture, story):
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder)
        box.env = {"LOGNAME": LOGIN, "USER": LOGIN}
        story(box)
        private = [folder, str(REPO), str(Path.home()), f'"{getpass.getuser()}"', f'"{socket.gethostname()}"']
        FIXTURES.mkdir(exist_ok=True)
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:xz") as archive:
            for path in sorted(box.root.rglob("*")):
                name = path.relative_to(box.root)
                if path.is_file() and not LEFT_OUT & set(name.parts):
                    if found := [text for text in private if text.encode() in readable(path)]:
                        raise SystemExit(f"{name} holds {found}")
                    # A bare header, since the usual one names the file's owner.
                    header = tarfile.TarInfo(name.as_posix())
                    header.size = path.stat().st_size
                    archive.addfile(header, io.BytesIO(path.read_bytes()))
        print(fixture, (FIXTURES / f"{fixture}.tar.xz").write_bytes(packed.getvalue()), "bytes")


if __name__ == "__main__":
    stories = {f"format-{FORMAT}": play, "shop": play_shop, "school": play_school, "office": play_office}
    for name in sys.argv[1:] or stories:
        write(name, stories[name])
