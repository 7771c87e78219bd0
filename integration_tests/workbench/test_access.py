"""Nobody sees or does more than their roles allow."""

import io
import sqlite3
import zipfile
from contextlib import closing

import pytest
from flask import url_for

from crossfoot.base.failures import RefusedError
from crossfoot.declarations.roles import Holder, Roles
from crossfoot.evidence.comments import Attachment
from crossfoot.evidence.exceptions.decisions import revision
from crossfoot.workbench.attempts import FailedAttempts
from office import ROLES, SECRETS, Workbench, text_of

PUBLIC = {
    "static",
    "blocks_css",
    *(f"signing_in.{n}" for n in ("sign_in", "invitation", "to_the_provider", "from_the_provider")),
}
QUERY = "?whose=all&state=any"


def every_request(workbench):
    """For each route and method, about the things of sales and treasury, with each form that it could be sent."""
    books = workbench.books
    found, run = books.exceptions()[0], books.status().release.run_id
    file = Attachment(name="receipt.pdf", content=b"Kestrel")
    entry = books.comment(found.key, "Kestrel", by="Cleo", file=file).entry
    books.reject_match("cash", books.matches("cash", status="suggested")[-1].match_id, by="Asha")
    books.reread("till", by="Lena", reason="Kestrel")
    books.reread("till", by="Lena", reason="Kestrel", undo=True)
    suggested, matched = (books.matches("cash", status=status)[0] for status in ("suggested", "matched"))
    names = {
        "key": found.key,
        "entry": entry,
        "domain": "sales",
        "period": "2026-09",
        "token": "none",
        "filename": "icon.svg",
    }
    names |= {"receipt": books.signoffs()[0].signoff, "run": books.runs()[0].run_id}
    by_subject = {"matches": "cash", "periods": "2026-09", "runs": "report.html"}
    common = {
        "choice": f"{found.key} {revision(found)}",
        "reason": "because",
        "text": "because",
        "to": "lead",
        "run": run,
    }
    review = books.review("sales", "2026-09").content
    forms = [
        *(common | {"action": action} for action in ("accept", "acknowledge", "assign", "reopen")),
        *(common | {"form": form, "seen": review} for form in ("comment", "prepare", "send_back", "sign")),
        *(
            common | {"action": action, "form": each.match_id, "seen": " ".join(item.revision for item in each.items)}
            for action, each in (("confirm", suggested), ("reject", suggested), ("undo", matched))
        ),
        common | {"item": [f"{each.side} {each.key} {each.revision}" for each in suggested.items]},
    ]
    for rule in workbench.app.url_map.iter_rules():
        values = names | {"name": by_subject.get(rule.endpoint.partition(".")[0])}
        with workbench.app.test_request_context():
            path = url_for(rule.endpoint, **{name: values[name] for name in rule.arguments})
        if "GET" in rule.methods:
            yield rule.endpoint, path + QUERY, None
        if "POST" in rule.methods:
            yield from ((rule.endpoint, path, form) for form in forms)


def entries(office):
    return len(list(office.home.glob("ledger/*.parquet")))


def content_of(response):
    if response.data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(response.data)) as archive:
            return b"".join(map(archive.read, archive.namelist())).decode(errors="replace")
    return response.data.decode(errors="replace")


def secrets_in(response):
    return [secret for secret in SECRETS if secret in content_of(response)]


def test_nobody_gets_nothing_from_any_route(office, workbench):
    requests, client = list(every_request(workbench)), workbench.visit().client
    before = entries(office)
    for endpoint, path, form in requests:
        response = client.post(path, data=form) if form else client.get(path)
        if endpoint not in PUBLIC:
            assert response.status_code == (401 if form else 302), path
            assert form or response.location.startswith("/sign-in?")
        assert response.status_code == 302 or not secrets_in(response), path
    assert entries(office) == before


def test_a_person_of_another_domain_gets_nothing_from_any_route(office, workbench):
    requests = [each for each in every_request(workbench) if each[0] not in PUBLIC]
    outsider, auditor, before = workbench.visit("Pia"), workbench.visit("Ida"), entries(office)
    for endpoint, path, form in requests:
        response = outsider.send(path, **form) if form else outsider.client.get(path, follow_redirects=True)
        assert not secrets_in(response), path
        if not form:
            # So the walk does reach what it is looking for.
            shown = auditor.client.get(path, follow_redirects=True)
            assert shown.status_code == 200 and (
                secrets_in(shown) or endpoint in ("home.home", "signing_in.account")
            ), path
            assert "Madeup" not in content_of(shown), path
    assert entries(office) == before


def test_an_auditor_changes_nothing(office, workbench):
    requests = [each for each in every_request(workbench) if each[2] and not each[0].startswith("signing_in")]
    auditor, before = workbench.visit("Ida"), entries(office)
    assert {auditor.send(path, **form).status_code for _, path, form in requests} == {400, 409}
    assert entries(office) == before


def test_a_form_from_another_site_or_session_is_refused(office, workbench):
    cleo, other = workbench.visit("Cleo"), workbench.visit("Liam")
    form = {"action": "acknowledge", "choice": cleo.values("/exceptions", "choice")[0]}
    own, before = {"token": cleo.token, **form}, entries(office)
    for data, headers in (
        (form, {}),
        (form | {"token": other.token}, {}),
        (form | {"token": "é"}, {}),
        (own, {"Origin": "http://localhost:9"}),
        (own, {"Origin": "null"}),
        (own, {"Sec-Fetch-Site": "same-site"}),
    ):
        assert cleo.client.post("/exceptions", data=data, headers=headers).status_code == 403
    assert cleo.client.post(workbench.link_for("Pia"), headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert entries(office) == before
    assert cleo.client.post("/exceptions", data=own, headers={"Origin": "http://localhost"}).status_code == 303


def test_an_invitation_works_once_and_only_when_confirmed(workbench):
    replaced, link = workbench.link_for("Cleo"), workbench.link_for("Cleo")
    scanner, cleo, late = (workbench.visit().client for _ in range(3))
    assert "Are you Cleo?" in scanner.get(link).text
    assert (scanner.head(link).status_code, scanner.get("/").status_code) == (200, 302)
    assert (cleo.post(link).status_code, cleo.get("/").status_code) == (303, 200)
    expired = workbench.link_for("Lena", hours=1e-9)
    assert [late.post(each).status_code for each in (link, replaced, expired)] == [403] * 3
    assert link.rpartition("/")[2].encode() not in workbench.site.sign_ins.file.read_bytes()
    with pytest.raises(RefusedError, match="Cleopatra has no role"):
        workbench.books.invite("Cleopatra")


def test_a_session_ends(office, workbench):
    def is_in(visit):
        return visit.client.get("/").status_code == 200

    phone, laptop, desk = (workbench.visit("Cleo") for _ in range(3))
    laptop.send("/account", session=phone.values("/account", "session")[0])
    assert [is_in(each) for each in (phone, laptop, desk)] == [False, True, True]
    assert office.ask("sign-out", "Cleo") == {"person": "Cleo", "sessions": 2}
    assert not is_in(laptop)

    lena, asha = workbench.visit("Lena"), workbench.visit("Asha")
    kept = [line for line in ROLES.splitlines() if "Asha" not in line and not line.startswith("sales,lead")]
    office.write("seeds/crossfoot_roles.csv", "\n".join(kept))
    assert (is_in(asha), is_in(lena), lena.client.get("/periods/sales/2026-09").status_code) == (False, True, 404)
    office.write("seeds/crossfoot_roles.csv", "domain,role\n")
    assert lena.client.get("/").status_code == 503

    office.write("seeds/crossfoot_roles.csv", ROLES)
    token = lena.token
    with closing(sqlite3.connect(workbench.site.sign_ins.file)) as db, db:
        db.execute("update sessions set expires = started")
    response = lena.client.post(
        "/periods/sales/2026-09", data={"token": token, "form": "comment", "text": "A long note"}
    )
    assert (response.status_code, "A long note" in text_of(response)) == (401, True)


def test_failed_sign_ins_are_slowed(workbench):
    now = [0.0]
    workbench.site.attempts = FailedAttempts(lambda: now[0])
    client, waits = workbench.visit().client, []
    for _ in range(12):
        assert client.post("/invitation/guess").status_code == 403
        if wait := workbench.site.attempts.seconds_to_wait("127.0.0.1"):
            assert client.post(workbench.link_for("Cleo")).headers["Retry-After"] == str(int(wait))
            assert client.get(workbench.link_for("Cleo"), environ_base={"REMOTE_ADDR": "127.0.0.2"}).status_code == 200
        waits.append(wait)
        now[0] += wait
    assert waits == [0, 0, 0, 0, 2, 4, 8, 16, 32, 60, 60, 60]
    assert client.post(workbench.link_for("Cleo")).status_code == 303


@pytest.mark.parametrize("wanted", ["//example.test", "/\\example.test", "https://example.test", "/\t/example.test"])
def test_signing_in_leads_to_no_other_site(workbench, wanted):
    assert workbench.visit("Cleo").client.get("/sign-in", query_string={"next": wanted}).location == "/"


def test_behind_tls_the_cookie_is_for_this_host_alone(office):
    workbench = Workbench.of(office, url="https://books.example.test")
    response = workbench.visit().client.post(
        workbench.link_for("Cleo"), headers={"Origin": "https://books.example.test"}
    )
    cookie = response.headers["Set-Cookie"]
    assert cookie.startswith("__Host-") and all(part in cookie for part in ("Secure", "HttpOnly", "SameSite=Lax"))


def test_serve_refuses_to_be_unprotected(office):
    for options, env, message in (
        (["--host", "0.0.0.0"], {}, "Put TLS in front"),
        ([], {"CROSSFOOT_OIDC_CLIENT_ID": "books"}, "set all of"),
        (["--vars", "{crossfoot_workbench_url: 'javascript:alert(1)'}"], {}, "must be an address"),
    ):
        result = office.run("serve", "--port", "0", *options, env=env)
        assert (result.code, message in result.err) == (2, True), result.err


def test_an_identity_means_one_person_or_nobody():
    listed = [("kim", "Kim@example.test"), ("kim", None), ("al@example.test", None), ("a", "x"), ("b", "x")]
    roles = Roles(tuple(Holder("*", "clerk", person, False, signs_in_as=known) for person, known in listed))
    asked = ["kim@EXAMPLE.test", "\u212aim@example.test", "kim", "al@example.test", "x", ""]
    assert [roles.person_known_as(each) for each in asked] == ["kim", None, None, "al@example.test", None, None]


def test_a_position_that_rests_on_another_domains_rule_shows_none_of_its_records(office, workbench):
    position = {"domain": "payroll", "date": "day", "sums": ["hours"], "quantities": ["hours"]}
    office.model("hours", "select day, 8 as hours from {{ ref('book_sales') }}", publish=True, position=position)
    run, books = office.publish("--hold", "till").ok().json["run_id"], workbench.books
    books.accept(books.exceptions(rule="book_matches_till")[0].key, by="Cleo", reason="Kestrel")
    receipt = books.signoff("payroll", "2026-09", by="Pia", run=run, reason="Hours only").signoff
    pia = workbench.visit("Pia")
    for path in ("/periods/payroll/2026-09", f"/signoffs/{receipt}", f"/signoffs/{receipt}/evidence.zip"):
        content = content_of(pia.client.get(path))
        assert content.count("it needs a role in sales") >= 3
        assert [each for each in ("TILL-", "Kestrel", "Cleo", "300.00", "130000") if each in content] == []
