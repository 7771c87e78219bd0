"""Sending a report, to real mail and web servers on loopback."""

import email
import email.policy
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from crossfoot.report import sending
from crossfoot.report.document import Bullets, Document, Text
from harness import dataset

PASSWORD = "c0rrect-h0rse"
HOSTILE = "x\r\nBcc: thief@example.test\r\n\r\n@everyone <!channel> <@U123> [pay](https://example.test) <b>now</b>"
DOCUMENT = Document(HOSTILE, "", Text("Published", "good"), [Bullets([Text(HOSTILE, note="a record")])], [])

pytestmark = pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")


class Mailbox:
    def __init__(self, port):
        self.port, self.envelopes = port, []

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        return "250 OK"

    def url(self, password=PASSWORD):
        return f"mailto://127.0.0.1:{self.port}?user=books&pass={password}&from=books@example.test&to=lead@example.test"

    def only_message(self):
        (envelope,) = self.envelopes
        assert envelope.rcpt_tos == ["lead@example.test"]
        return email.message_from_bytes(envelope.content, policy=email.policy.default)


@pytest.fixture
def mailbox():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        box = Mailbox(probe.getsockname()[1])

    def log_in(server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == PASSWORD.encode(), handled=False)

    server = Controller(box, hostname="127.0.0.1", port=box.port, authenticator=log_in, auth_require_tls=False)
    server.start()
    yield box
    server.stop()


@pytest.fixture
def webhook():
    posts = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"json://127.0.0.1:{server.server_port}/hook", posts
        server.shutdown()


def test_a_run_is_mailed_and_a_refused_login_neither_undoes_it_nor_leaks(sandbox, mailbox):
    sandbox.feed("till", dataset("receipts", ["id"]))
    sandbox.current("till", "receipts", "sales")
    sandbox.deliver("till", "1", {"receipts": [["id"], ["a"]]})
    run = sandbox.publish(env={sending.URLS: f"{mailbox.url('wr0ng-h0rse')} {mailbox.url()}"}).ok()

    assert sandbox.published("select id from sales") == [("a",)]
    assert run.json["notices"] == [
        "the report was not sent to destination 1 of 2 in CROSSFOOT_NOTIFY: the login was refused"
    ]
    message = mailbox.only_message()
    assert message["Subject"].startswith("books: published")
    assert "Published: every check passed" in message.get_body(["plain"]).get_content()
    (attached,) = message.iter_attachments()
    assert attached.get_payload(decode=True) == Path(run.json["report"]).read_bytes()
    written = [path.read_bytes() for path in sandbox.root.rglob("*") if path.is_file()]
    said = run.out + run.err + str(sandbox.evidence("select * from notices")) + message.as_string()
    assert not [text for text in (*written, said.encode()) if b"h0rse" in text]

    mailbox.envelopes.clear()
    sandbox.run("report", "--send", env={sending.URLS: mailbox.url(), sending.WHEN: "blocked"}).ok()
    assert mailbox.only_message()["Subject"] == message["Subject"]

    # The next run has nothing of its own to send, and sends what the first destination missed.
    mailbox.envelopes.clear()
    sandbox.publish(env={sending.URLS: f"{mailbox.url()} {mailbox.url()}", sending.WHEN: "blocked"}).ok()
    assert run.json["run_id"] in mailbox.only_message().get_body(["plain"]).get_content()
    assert not [*sandbox.home.glob("unsent/*")]


@pytest.mark.parametrize("between", [", ", ","])
def test_data_makes_no_header_markup_or_mention_and_chat_gets_no_records(
    mailbox, webhook, monkeypatch, tmp_path, between
):
    url, posts = webhook
    (tmp_path / "report.html").write_text("records")
    monkeypatch.setenv(sending.URLS, f"{mailbox.url()}{between}{url}")
    assert sending.send(DOCUMENT, tmp_path / "report.html") == []

    message = mailbox.only_message()
    assert (message["Bcc"], len(list(message.iter_attachments()))) == (None, 1)
    assert "<b>" not in message.get_body(["html", "plain"]).get_content()
    (post,) = posts
    assert "everyone" in post["message"]
    assert not [sign for sign in ("@", "<", "](", "://", "a record") if sign in post["title"] + post["message"]]
    assert not post["attachments"]


def test_a_server_that_never_answers_is_given_up_on(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv(sending.URLS, Mailbox(silent.getsockname()[1]).url())
        monkeypatch.setenv(sending.SECONDS, "1")
        (notice,) = sending.send(DOCUMENT, None)
    assert notice.endswith("there was no answer in 1 s")


def test_a_wrong_url_and_a_closed_port_are_told_apart_and_not_quoted(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv(sending.URLS, f"{PASSWORD} {Mailbox(closed.getsockname()[1]).url()}")
        notices = sending.send(DOCUMENT, None)
    assert [notice.partition(": ")[2] for notice in notices] == [sending.PROBLEMS[10], sending.PROBLEMS[12]]
    assert PASSWORD not in str(notices)


def test_a_good_day_is_kept_quiet_when_asked_and_a_misspelt_choice_still_sends(webhook, monkeypatch):
    url, posts = webhook
    monkeypatch.setenv(sending.URLS, url)
    monkeypatch.setenv(sending.WHEN, "attention")
    assert (sending.send(DOCUMENT, None), posts) == ([], [])
    monkeypatch.setenv(sending.WHEN, "blokced")
    (notice,) = sending.send(DOCUMENT, None)
    assert ("taken as always" in notice, len(posts)) == (True, 1)


def test_a_missing_extra_is_reported(monkeypatch):
    monkeypatch.setenv(sending.URLS, "nonsense")
    monkeypatch.setattr(sending, "find_spec", lambda name: None)
    (notice,) = sending.send(DOCUMENT, None)
    assert "`notify` extra" in notice
