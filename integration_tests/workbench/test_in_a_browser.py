"""Each kind of person at work, in Chromium, against the real server."""

import json
import os
import shutil
import socket
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from office import ROLES

pytestmark = pytest.mark.browser
TOOLS = Path(__file__).with_name("tools")
FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "put Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@contextmanager
def running(*command, **options):
    """Gives the first line that it prints."""
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process.stdout.readline()
        finally:
            process.terminate()


@contextmanager
def serving(office, port=0, **variables):
    command = [sys.executable, "-m", "crossfoot", "serve", "--port", port, "--json"]
    with running(*command, cwd=office.root, env=os.environ | variables) as line:
        yield json.loads(line)["url"]


@pytest.fixture
def new_page(chromium):
    contexts, complaints = [], []

    def make(**options):
        contexts.append(chromium.new_context(timezone_id="America/New_York", **options))
        # The provider's own sample page asks for a font.
        contexts[-1].route(lambda url: not url.startswith("http://127.0.0.1:"), lambda route: route.abort())
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("dialog", lambda dialog: complaints.append(dialog.message))
        page.on("console", lambda said: "Content Security" in said.text and complaints.append(said.text))
        return page

    yield make
    for context in contexts:
        context.close()
    assert complaints == []


@pytest.fixture
def sign_in(office, new_page):
    def as_person(person, **options):
        page = new_page(**options)
        page.goto(office.books.invite(person).url)
        page.get_by_role("button", name=f"Sign in as {person}").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("Your work")
        return page

    with serving(office):
        yield as_person


def follow(page, *names):
    for name in names:
        page.get_by_role("link", name=name).first.click()


def test_an_owner_decides_on_many_and_attaches_support(office, sign_in):
    page = sign_in("Cleo")
    expect(page.locator("footer")).to_contain_text("America/New York")
    follow(page, "Work through all 3", "TILL-0003")
    page.get_by_label("Add a comment").fill("The shop counted twice")
    page.get_by_label("Attach support").set_input_files({"name": "count.csv", "mimeType": "text/csv", "buffer": b"1,2"})
    page.get_by_label("Reason").fill("Half a thought")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_label("Attach support")).to_be_focused()
    page.get_by_role("button", name="Add to the history").click()
    expect(page.get_by_role("status")).to_be_visible()
    expect(page.get_by_label("Reason")).to_have_value("Half a thought")
    expect(page.get_by_label("Add a comment")).to_have_value("")
    with page.expect_download() as download:
        follow(page, "count.csv")
    assert Path(download.value.path()).read_bytes() == b"1,2"

    follow(page, "Exceptions")
    page.get_by_label("Tick all on this page").check()
    page.get_by_role("checkbox", name="TILL-0003").uncheck()
    expect(page.get_by_text("2 ticked")).to_be_visible()
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("alert")).to_contain_text("accepting needs a reason")
    page.get_by_label("Reason").fill("Floats, agreed with the shop")
    page.get_by_role("button", name="Accept").click()
    expect(page.get_by_role("status")).to_have_text("Accepted 2 exceptions.")
    assert sorted(each.subject["id"] for each in office.books.exceptions(status="accepted")) == [
        "TILL-0002",
        "TILL-0004",
    ]


def test_a_reconciler_clears_suggestions_by_keyboard_and_matches_by_hand(office, sign_in):
    page = sign_in("Asha")
    follow(page, "Unmatched in cash")
    expect(page.get_by_role("heading", name="2 suggestions")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.type("jjr")
    expect(page.get_by_role("status")).to_contain_text("Turned down")
    expect(page.locator("[data-suggestion]")).to_be_focused()
    page.keyboard.type("c")
    expect(page.get_by_label("Why they differ")).to_be_focused()
    page.keyboard.type("Bank charge\n")
    expect(page.get_by_role("heading", name="No suggestion is waiting")).to_be_visible()

    follow(page, "Match by hand")
    difference = page.locator("[data-sum=difference]")
    page.get_by_role("checkbox", name="PAYROLL").check()
    page.get_by_label("Narrow cash book").fill("-199.50")
    expect(page.locator(".pane").last.locator("[data-item]:visible")).to_contain_text(["Wages, Bo"])
    expect(page.get_by_text("Wages, Ann")).to_be_hidden()
    page.get_by_label("Narrow cash book").fill("wages")
    expect(page.get_by_role("checkbox", name="C5")).to_be_hidden()
    for name, left in (("Wages, Ann", "-£200.00"), ("Wages, Bo", "-£0.50")):
        page.get_by_role("checkbox", name=name).check()
        expect(difference).to_have_text(left)
    page.get_by_label("Reason").fill("Rounded up")
    page.get_by_role("button", name="Match those ticked").click()
    expect(page.get_by_role("status")).to_contain_text("Matched 3 items")
    follow(page, "Matched")
    expect(page.get_by_text("Waits for the next run")).to_have_count(2)
    decided = [(each.action, each.reason) for each in office.books.match_decisions("cash")]
    assert decided == [("add", "Rounded up"), ("confirm", "Bank charge"), ("reject", None)]


def test_a_preparer_and_a_signer_close_a_month(office, sign_in):
    def put_a_name_to_it(page, button):
        follow(page, "Your work", "Sales, September 2026")
        expect(page.get_by_text("till delivery d3 has come and is not imported")).to_be_visible()
        page.get_by_label("although a part was not checked").fill("d3 is October's")
        page.get_by_label("I have read").check()
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("status")).to_be_visible()

    cleo, lena = sign_in("Cleo"), sign_in("Lena")
    put_a_name_to_it(cleo, "Prepare as Cleo")
    follow(lena, "Your work", "Sales, September 2026")
    lena.get_by_label("Or ask a question").fill("Why is 300.00 open?")
    lena.get_by_role("button", name="Send it back").click()
    expect(lena.get_by_text("You cannot sign it yet")).to_be_visible()
    cleo.reload()
    expect(cleo.get_by_text("Lena asks: Why is 300.00 open?")).to_be_visible()
    put_a_name_to_it(cleo, "Prepare as Cleo")
    put_a_name_to_it(lena, "Sign as Lena")
    (signed,) = office.books.signoffs("sales", "2026-09")
    assert (signed.person, signed.prepared_by, signed.authenticated[:13]) == ("Lena", "Cleo", "an invitation")


def test_an_auditor_follows_a_restatement_and_takes_the_evidence(sign_in):
    page = sign_in("Ida")
    follow(page, "Sign-offs", "Sales, August 2026")
    expect(page.get_by_role("row", name="+£2.00")).to_contain_text("£10.00")
    expect(page.get_by_role("row", name="Corrected")).to_contain_text("TILL-0001")
    with page.expect_download() as download:
        follow(page, "Download all its evidence")
    assert "TILL-0001" in zipfile.ZipFile(download.value.path()).read("rows/book_sales.csv").decode()
    follow(page, "Its report")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Published, with 3 exceptions open")
    follow(page, "All reports", "Exceptions", "TILL-0002")
    expect(page.get_by_role("heading", name="History")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)


def test_an_operator_sees_why_a_run_was_blocked(sign_in):
    page = sign_in("Otto")
    follow(page, "See why, and who must act")
    cause = page.get_by_role("listitem").filter(has_text="A value cannot be read exactly: till")
    expect(cause).to_contain_text("For Otto (pipeline operator): ask the sender for a corrected file")
    expect(page.get_by_role("row", name="Till")).to_contain_text("Rejected")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 320)])
def test_every_page_is_accessible_and_fits(office, sign_in, scheme, width):
    books = office.books
    page = sign_in("Lena", color_scheme=scheme, viewport={"width": width, "height": 800})
    books.prepare("sales", "2026-09", by="Cleo", run=books.status().release.run_id, reason="d3 is October's")
    paths = ["", "account", "exceptions?whose=all", f"exceptions/{books.exceptions()[0].key}", "nowhere", "periods"]
    paths += [f"matches/cash{tab}" for tab in ("", "/open", "/matched", "/decisions", "/statement")]
    paths += [
        "periods/sales/2026-09",
        "periods/treasury/2026-09",
        "signoffs",
        f"signoffs/{books.signoffs()[0].signoff}",
    ]
    paths += ["runs", *(f"runs/{run.run_id}" for run in books.runs(limit=2))]
    home, checker, faults = page.url, (TOOLS / "node_modules/axe-core/axe.min.js").read_text(), []
    for path in paths:
        page.goto(home + path)
        page.evaluate(checker)
        found = page.evaluate("axe.run()")["violations"]
        faults += [(path, each["id"], each["nodes"][0]["html"]) for each in found]
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((path, "scrolls sideways"))
    assert faults == []


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def test_signing_in_with_an_openid_provider(office, new_page):
    port, issuer_port = free_port(), free_port()
    issuer = f"http://127.0.0.1:{issuer_port}"
    settings = {"ISSUER": issuer, "CLIENT_ID": "books", "CLIENT_SECRET": "made-up"}

    def arrive(login):
        page = new_page()
        page.goto(f"{url}/exceptions?whose=all")
        follow(page, "Sign in with your organisation")
        page.locator("[name=login]").fill(login)
        page.locator("[name=password]").fill("any")
        page.get_by_role("button").click()
        with page.expect_request("**/sign-in/callback*") as callback:
            page.get_by_role("button", name="Continue").click()
        return page, callback.value.url

    with (
        running("node", TOOLS / "provider.js", issuer_port, f"http://127.0.0.1:{port}/sign-in/callback"),
        serving(office, port, **{f"CROSSFOOT_OIDC_{name}": value for name, value in settings.items()}) as url,
    ):
        for login, why in (
            ("unverified:lena@example.test", "has not verified"),
            ("eve@example.test", "Ask for a role"),
        ):
            expect(arrive(login)[0].get_by_role("main")).to_contain_text(why)

        page, callback = arrive("Lena@example.test")
        page.get_by_role("checkbox", name="TILL-0002").check()
        page.get_by_role("button", name="Take in hand").click()
        expect(page.get_by_role("status")).to_be_visible()
        (taken,) = office.books.exceptions(status="acknowledged")
        event = office.books.exception(taken.key).events[-1]
        assert (event.person, event.authenticated) == ("Lena", f"OpenID Connect at {issuer}, as Lena@example.test")

        assert new_page().goto(callback).status == 403
        office.write("seeds/crossfoot_roles.csv", ROLES.replace("lena@", "another@"))
        page.goto(url)
        expect(page.get_by_role("heading", level=1)).to_have_text("Sign in")
