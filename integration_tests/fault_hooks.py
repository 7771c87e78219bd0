"""Faults, and the steps of a run at which they strike. All of it is patched into the command's own process."""

import ctypes
import functools
import itertools
import multiprocessing
import os
import pkgutil
import shutil
import signal
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import pytest

from crossfoot.ledger import event_window
from crossfoot.store import volumes
from crossfoot.store.duckdb import replica
from jinja_cache import share_compiled_templates

HOME = Path("warehouse/duckdb")
STORE = "crossfoot.store.duckdb"


def _always(*arguments):
    return True


def _nth(wanted):
    calls = itertools.count(1)
    return lambda *arguments: next(calls) == wanted


# In the order of a run: what to wrap, and which of its calls is the step.
STEPS = {
    "parse": ("crossfoot.dbt_bridge.invocation:Dbt.__init__", _always),
    "start entry": ("os:link", _nth(1)),
    "evidence": (f"{STORE}:DuckDBEntryLog.expose", _always),
    "reading": ("crossfoot.intake.reader:read", _always),
    "dbt build": ("crossfoot.dbt_bridge.invocation:Dbt.build", _always),
    "replica segment": (
        f"{STORE}:DuckDBConnection.execute",
        lambda _, sql: sql.startswith("copy") and "/replica/" in sql,
    ),
    "staged release": (f"{STORE}:DuckDBConnection.execute", lambda _, sql: sql.startswith("checkpoint")),
    "kept snapshot": (f"{STORE}:DuckDBKeptTables.keep", _always),
    "ledger link": ("os:link", _nth(2)),
    "swap": (f"{STORE}:DuckDBReleases._swap", _always),
    "report": ("crossfoot.publishing.endings:deliver_report", _always),
}
MOMENTS = [f"{side} {step}" for step in STEPS for side in ("before", "after")]
# Enough for a fault that the run survives: what it meets after one step, it meets before the next.
BEGINNINGS = MOMENTS[::2]


def since(moment, other):
    return MOMENTS.index(moment) >= MOMENTS.index(other)


def at(moment, fault, prepare=None):
    """A `before` hook that calls `fault` once, at a moment such as "after ledger link"."""
    side, step = moment.split(" ", 1)
    return functools.partial(_arm, side, step, fault, prepare)


def _arm(side, step, fault, prepare):
    if prepare:
        prepare()
    around(*STEPS[step], **{side: fault})


def around(name, is_the_step, before=None, after=None):
    owner_name, _, attribute = name.rpartition("." if "." in name.partition(":")[2] else ":")
    owner = pkgutil.resolve_name(owner_name)
    original, struck = getattr(owner, attribute), Path("../struck").resolve()

    def strike(fault):
        if fault and not struck.exists():
            struck.touch()
            fault()

    def wrapped(*arguments, **options):
        if not is_the_step(*arguments):
            return original(*arguments, **options)
        strike(before)
        result = original(*arguments, **options)
        strike(after)
        return result

    setattr(owner, attribute, wrapped)


def has_struck(box):
    return (box.root.parent / "struck").exists()


def wait_for(condition, is_alive=lambda: True):
    """The limit is only there so that a broken test ends."""
    limit = time.monotonic() + 600
    while not condition():
        assert (is_alive() or condition()) and time.monotonic() < limit
        time.sleep(0.02)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def terminate():
    signal.raise_signal(signal.SIGTERM)


def control_c():
    signal.raise_signal(signal.SIGINT)


def on_a_terminal():
    """A shell starts its background jobs deaf to Ctrl-C, and the tests may be one."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pause():
    wait_for(Path("../resume").exists)


class Paused:
    """A command that stands still at a moment until the block ends. Then `result` is its result."""

    def __init__(self, box, before, *arguments):
        self.box = box
        self.running = box.start(*arguments or ["publish"], "--json", before=before)

    def __enter__(self):
        wait_for(lambda: has_struck(self.box), self.running.process.is_alive)
        return self

    def __exit__(self, *error):
        (self.box.root.parent / "resume").touch()
        self.result = self.running.result()


# Mounts are made in a namespace of the command's own, so they go when it ends and nothing else sees them.
CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
MS_RDONLY, MS_NOSUID_NODEV, MS_REMOUNT, MS_BIND, MS_REC, MS_PRIVATE = 1, 6, 32, 0x1000, 0x4000, 0x40000


def _libc(function, *arguments):
    if getattr(ctypes.CDLL(None, use_errno=True), function)(*arguments):
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")


def _mount(source, target, kind, flags, options=""):
    _libc("mount", os.fsencode(source), os.fsencode(target), kind.encode(), ctypes.c_ulong(flags), options.encode())


def own_mounts():
    user, group = os.getuid(), os.getgid()
    _libc("unshare", CLONE_NEWNS | (CLONE_NEWUSER if user else 0))
    if user:
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
    _mount("none", "/", "", MS_REC | MS_PRIVATE)


def read_only(folder=HOME):
    _mount(folder, folder, "", MS_BIND)
    _mount("none", folder, "", MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID_NODEV)


def small_disk():
    """Run the command with its home on a small tmpfs, and afterwards put what it left in the real folder."""
    import crossfoot.cli

    own_mounts()
    home, main = HOME.resolve(), crossfoot.cli.main
    disk = home.parents[2] / "disk"
    disk.mkdir()
    _mount("tmpfs", disk, "tmpfs", 0, "size=24m")
    shutil.copytree(home, disk / "home", symlinks=True)
    _mount(disk / "home", home, "", MS_BIND)

    def run(arguments):
        try:
            main(arguments)
        finally:
            _libc("umount2", os.fsencode(home), 2)
            shutil.rmtree(home)
            shutil.copytree(disk / "home", home, symlinks=True)

    crossfoot.cli.main = run


def fill_disk(spare=0):
    with Path("../disk/ballast").open("wb", buffering=0) as ballast:
        with suppress(OSError):
            while True:
                ballast.write(bytes(2**20))
        ballast.truncate(max(ballast.tell() - spare, 0))


def _try_mounts(folder):
    try:
        own_mounts()
        read_only(folder)
        _mount("tmpfs", folder, "tmpfs", 0, "size=1m")
    except (OSError, AttributeError):
        os._exit(1)


def require_mounts(folder):
    probe = multiprocessing.get_context("forkserver").Process(target=_try_mounts, args=[folder])
    probe.start()
    probe.join()
    if probe.exitcode:
        pytest.skip("this needs a private mount namespace, which takes Linux and either root or user namespaces")


def quick_and_soak(everything, *quick):
    """Parameters, of which all but these few run only in `make soak`."""
    assert set(quick) <= set(everything)
    return [pytest.param(each, marks=() if each in quick else pytest.mark.soak) for each in everything]


def compact_eagerly():
    """A `before` hook, after which every run does what a project does only as it ages."""
    share_compiled_templates()
    volumes.SIZES, volumes.GRACE, replica.FILES_TO_A_VOLUME, event_window.SPARE_EVENTS = (4, 2), timedelta(0), 1, 0
