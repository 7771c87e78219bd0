"""One archive with all the evidence of a sign-off, and a digest of each file in it."""

import hashlib
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from crossfoot.base.failures import UsageError
from crossfoot.base.privacy import WITHHELD
from crossfoot.base.records import as_json
from crossfoot.evidence import comments
from crossfoot.evidence.positions.other_domains import account_for
from crossfoot.evidence.positions.signed_periods import Signoff, SignoffAccount
from crossfoot.evidence.positions.signed_rows import export_signed_rows, signed_items
from crossfoot.ledger.comments import Comment
from crossfoot.ledger.ledger import Ledger
from crossfoot.ledger.matches import MatchDecision
from crossfoot.ledger.opening import require_unaltered
from crossfoot.ledger.tables import Line
from crossfoot.report import wording
from crossfoot.report.document import Block, Bullets, Command, Document, Link, Section, Text
from crossfoot.report.facts.standing import settings_of
from crossfoot.report.finding import files_of_a_run
from crossfoot.report.html import as_html
from crossfoot.report.moved_sections import what_has_moved
from crossfoot.report.period_sections import signed_statements, what_is_signed
from crossfoot.report.sections.signed_periods import STATES
from crossfoot.report.wording import Wording
from crossfoot.store import Store

DIGESTS, REPORT = "SHA256SUMS", "report/report.html"


def write_evidence(
    ledger: Ledger, store: Store, project: str, number: int, path: Path, domains: Sequence[str] | None
) -> list[str]:
    """Returns the names in it. With `domains`, it has no record of any other."""
    require_unaltered(ledger)
    account = account_for(ledger, number, domains)
    if path.suffix != ".zip" or path.exists() or not path.parent.is_dir():
        raise UsageError(f"{path} must be a new file that ends in .zip, in a folder that exists")
    digests = {}
    try:
        with zipfile.ZipFile(path, "x", zipfile.ZIP_DEFLATED) as archive:
            for name, content in _parts(ledger, store, project, account, domains):
                digests[name] = hashlib.sha256(content).hexdigest()
                archive.writestr(name, content)
            summary = as_html(_summary(ledger, store, project, account, list(digests))).encode(errors="replace")
            digests["index.html"] = hashlib.sha256(summary).hexdigest()
            archive.writestr("index.html", summary)
            archive.writestr(DIGESTS, "".join(f"{digest}  {name}\n" for name, digest in digests.items()))
    except BaseException:
        # A part of the evidence could pass for all of it.
        path.unlink(missing_ok=True)
        raise
    return [*digests, DIGESTS]


def _parts(
    ledger: Ledger, store: Store, project: str, account: SignoffAccount, domains: Sequence[str] | None
) -> Iterator[tuple[str, bytes]]:
    signoff = account.signoff
    yield "signoff.json", _json(signoff)
    yield "restatements.json", _json({"totals": account.restatements, "records": account.records})
    for model in signoff.kept:
        for suffix in (".csv", ".parquet"):
            file = store.scratch / f"signed{suffix}"
            export_signed_rows(ledger, store, signoff.signoff, file, model, with_personal=False)
            yield f"rows/{re.sub(r'[^A-Za-z0-9_]', '_', model)}{suffix}", file.read_bytes()
            file.unlink()
    found = ledger.exceptions.with_keys([each.key for each in signoff.exceptions])
    rules = [each["rule"] for each in signoff.rules or []]
    ever = ledger.exceptions.ever_in(signoff.domain, rules, signoff.first_day, signoff.last_day, signoff.signed_at)
    found |= {each.key: each for each in ever} | ledger.exceptions.with_keys(signoff.exceptions_since)
    keys = [key for key, each in found.items() if domains is None or each.domain in domains]
    said = [*ledger.comments.on_period(signoff.domain, signoff.period), *ledger.comments.on_exceptions(keys)]
    history = {
        "preparations": _dated(ledger.signoffs.preparations(signoff.domain, signoff.period)),
        "revocations": _dated(ledger.remedies.revocations(signoff.domain, signoff.period)),
        "moves": _dated(ledger.signoffs.every_move(signoff.signoff)),
        "earlier_records": {model: _dated(lines) for model, lines in account.earlier_records.items()},
        "exceptions": ledger.exceptions.events_of(keys),
        "subjects": {key: {"rule": found[key].rule, "subject": found[key].subject} for key in keys},
        "decisions_on_matches": _dated(_match_decisions(ledger, signoff)),
        "comments": _dated(said),
    }
    yield "history.json", _json(history)
    for comment in said:
        if comment.file_digest:
            yield _place_of(comment), comments.attachment_of(store, comment).content
    # A report speaks of every domain.
    if domains is None:
        for name, text in files_of_a_run(ledger, store.scratch, project, signoff.run_id, is_alone=True).items():
            yield f"report/{name}", text.encode(errors="replace")


def _match_decisions(ledger: Ledger, signoff: Signoff) -> list[MatchDecision]:
    decided = (each for model in signoff.grain for each in reversed(ledger.matches.decisions(model)))
    return [each for each in decided if each.cleared_on <= signoff.last_day]


def _place_of(comment: Comment) -> str:
    return f"attachments/{comment.entry}-{comment.file_name}"


def _dated(lines: Sequence[Line]) -> list[object]:
    return [vars(each) for each in lines]


def _json(value: object) -> bytes:
    return as_json(value, indent=1).encode()


def _other_signings(ledger: Ledger, signoff: Signoff, words: Wording) -> list[str]:
    """The period's other sign-offs, and each time that a signer sent it back before this one."""
    said = {}
    for other in ledger.signoffs.states(signoff.domain, signoff.period):
        if other.period == signoff.period and other.signoff != signoff.signoff:
            did = "had already signed this period" if other.signoff < signoff.signoff else "signed this period again"
            fate = ", since revoked" if other.status == "revoked" else ""
            said[other.signoff] = (
                f"{other.person} {did}, on {words.time(other.signed_at)}: receipt {other.signoff}{fate}."
            )
    said |= {
        each.entry: f"{each.person} sent it back on {words.time(each.recorded_at)}: {each.reason}"
        for each in ledger.signoffs.preparations(signoff.domain, signoff.period)
        if each.action == "sent_back" and each.entry < signoff.signoff
    }
    return [said[entry] for entry in sorted(said)]


def _summary(ledger: Ledger, store: Store, project: str, account: SignoffAccount, names: list[str]) -> Document:
    signoff, words = account.signoff, Wording(settings_of(ledger, project))
    title = f"{signoff.domain}, {wording.period(signoff.period)}"
    entry, head = ledger.chain.head()
    then = ledger.runs.settings(ledger.runs.named(signoff.run_id).last_entry)
    facts = [
        f"Receipt {signoff.signoff}, on the figures of run {signoff.run_id}.",
        *([f"Its business day ended at {then.cutoff} in {then.timezone}."] if then and then.cutoff else []),
        *([f"Prepared by {signoff.prepared_by}."] if signoff.prepared_by else []),
        *([f"The signer's reason: {signoff.reason}"] if signoff.reason else []),
        f"Its state today: {STATES[signoff.status].text.lower()}.",
        *(
            f"{each.person} revoked it on {words.time(each.recorded_at)}: {each.reason}"
            for each in ledger.remedies.revocations(signoff.domain, signoff.period)
            if each.subject == str(signoff.signoff)
        ),
        *_other_signings(ledger, signoff, words),
    ]
    files: list[Block] = [
        *(Link(name, quote(name)) for name in names),
        Text(f"{DIGESTS} has each file's digest. An entry numbered above {signoff.signoff} came after the signature."),
        Text(
            f"In the rows, {WITHHELD} stands for what may be personal. An erasure may withhold a whole column of text."
        ),
        *([] if REPORT in names else [Text("The run's report is left out, since it speaks of other domains too.")]),
        Text(f"The ledger's head is entry {entry}. To prove that nothing up to it has changed:"),
        Command(words.command("verify", "--head", head)),
    ]
    signed = f"{words.time(signoff.signed_at)}; {wording.how_known(vars(signoff))}."
    since = ", and since revoked" if signoff.status == "revoked" else ""
    return Document(
        title=f"Evidence of {title}",
        byline=f"{project} · evidence of {title}",
        footer=f"{project} · {title} · receipt {signoff.signoff}",
        verdict=Text(
            f"{title}: signed by {signoff.person}{since}", "good" if signoff.status == "signed" else "warn", signed
        ),
        lead=[Bullets(facts)],
        sections=[
            *what_is_signed(signoff, account.without_a_total, words, lambda key: ""),
            *signed_statements(signed_items(ledger, store, signoff.signoff), signoff, words),
            *what_has_moved(account, words, lambda run: ""),
            Section("Files", files),
        ],
    )
