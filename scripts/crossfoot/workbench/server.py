"""Listening, through waitress."""

import ipaddress
import logging
import signal
import socket
import sys
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from waitress.server import create_server

from crossfoot.base import own_process
from crossfoot.base.failures import UsageError
from crossfoot.books import Books
from crossfoot.declarations.workbench import URL_VAR
from crossfoot.workbench.app import LARGEST_REQUEST, create_app
from crossfoot.workbench.openid import Provider
from crossfoot.workbench.site import Site

THREADS = 24


class Server:
    """It has its port as soon as it is made, and answers once it is run."""

    def __init__(
        self,
        books: Books,
        *,
        port: int,
        host: str = "127.0.0.1",
        proxy: str | None = None,
        session_hours: float | None = None,
    ) -> None:
        own_process.share()
        declared, provider = books.workbench_url, Provider.from_environment()
        # What is wrong with the project or its ledger is said here, and not to the first visitor.
        books.roles()
        books.display_settings()
        listener = _listener(host, port)
        address, self.port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback and not (declared or "").startswith("https://"):
            listener.close()
            raise UsageError(
                f"on {host}, sessions would cross the network unprotected. Put TLS in front, and set the var "
                f"{URL_VAR} to its https address"
            )
        self.url = declared or f"http://{f'[{address}]' if ':' in address else address}:{self.port}"
        site = Site(books, self.url, provider, timedelta(hours=session_hours) if session_hours else None)
        site.sign_ins.note_address(self.url)
        behind: dict[str, Any] = {"trusted_proxy": proxy, "trusted_proxy_headers": "x-forwarded-for"} if proxy else {}
        self._server = create_server(
            create_app(site),
            sockets=[listener],
            threads=THREADS,
            url_prefix=urlsplit(self.url).path,
            max_request_body_size=LARGEST_REQUEST,
            connection_limit=500,
            asyncore_use_poll=True,
            ident="crossfoot",
            **behind,
        )

    def run(self) -> None:
        # Requests take turns at the ledger, so a queue is no news.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        # waitress then lets the requests that are under way finish.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda *_: sys.exit())
        self._server.run()


def _listener(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise UsageError(f"cannot listen on {host} port {port}: {error.strerror}") from None
