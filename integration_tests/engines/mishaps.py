"""What can befall a run at one of its steps. Each is a `before` hook, and patches only the child process."""

import importlib
import os
import signal
import socket
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from servers import HOST

PATIENCE_SECONDS = 600


def _wrap(engine, step, action):
    """`step` is `before METHOD` or `after METHOD`, of one of the engine's parts. The action happens once."""
    when, method = step.split()
    package = f"crossfoot.store.{engine}"
    parts = vars(importlib.import_module(package))
    own = [part for part in parts.values() if isinstance(part, type) and part.__module__.startswith(package)]
    (owner,) = [part for part in own if hasattr(part, method)]
    original = getattr(owner, method)

    def wrapped(*arguments, **options):
        setattr(owner, method, original)
        if when == "before":
            action()
        result = original(*arguments, **options)
        if when == "after":
            action()
        return result

    setattr(owner, method, wrapped)


def _within_commit(engine, step, action):
    """A step in brackets, such as `(after append)`, is the one inside the commit."""
    if step.startswith("("):
        _wrap(engine, "before commit", partial(_wrap, engine, step.strip("()"), action))
    else:
        _wrap(engine, step, action)


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def killed(engine, step):
    return partial(_within_commit, engine, step, _die)


def _wait(folder):
    (folder / "reached").touch()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (folder / "go").exists():
        if time.monotonic() > deadline:
            _die()
        time.sleep(0.05)


@contextmanager
def paused(site, step, folder, command="publish"):
    """Hold a command at a step for the length of the block. The list that it gives then holds the result."""
    Path(folder).mkdir()
    running = site.start(command, "--json", before=partial(_within_commit, site.engine, step, partial(_wait, folder)))
    results = []
    try:
        while not (folder / "reached").exists():
            assert running.process.is_alive(), running.result()
            time.sleep(0.05)
        yield results
    finally:
        (folder / "go").touch()
    results.append(running.result())


class Relay:
    """Passes connections on to the test's own server, until it is cut."""

    def __init__(self, port):
        self._listener = socket.create_server((HOST, 0))
        self._sockets = [self._listener]
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._serve, args=[port], daemon=True).start()

    def _serve(self, port):
        with suppress(OSError):
            while True:
                pair = [self._listener.accept()[0], socket.create_connection((HOST, port))]
                self._sockets += pair
                for ends in (pair, pair[::-1]):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def cut(self):
        for each in self._sockets:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)


def _through_relay(engine, step):
    relay = Relay(int(os.environ["CROSSFOOT_PORT"]))
    os.environ["CROSSFOOT_PORT"] = str(relay.port)
    _within_commit(engine, step, relay.cut)


def cut_off(engine, step):
    """The server goes out of reach at this step, and stays so."""
    return partial(_through_relay, engine, step)
