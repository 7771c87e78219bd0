"""Comments on an exception or a period, and the support that is attached to them."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import field, replace

from crossfoot.base.failures import EngineError, RefusedError, UsageError
from crossfoot.base.people import Actor, in_words
from crossfoot.base.records import Record
from crossfoot.declarations.roles import Roles
from crossfoot.ledger.comments import Comment
from crossfoot.ledger.ledger import Ledger
from crossfoot.store import Store

LARGEST_FILE = 10 * 2**20
TOO_LARGE = f"a file may be at most {LARGEST_FILE // 2**20} MB"
# A name is later a header's value, and a path in an archive.
NOT_IN_A_NAME = re.compile(r"[^\w ()+,.&#@=-]")


class Attachment(Record):
    name: str
    content: bytes = field(repr=False)


def add(
    ledger: Ledger, store: Store, roles: Roles, by: Actor, domain: str, about: str, text: str, file: Attachment | None
) -> Comment:
    if not roles.works_in(by.name, domain):
        raise RefusedError(f"{by.name} has no role that works in {domain} in seeds/crossfoot_roles.csv")
    said = None if file and not text.strip() else in_words("comment", text)
    comment = Comment(domain=domain, about=about, text=said, **by.attribution)
    if file:
        if not 0 < len(file.content) <= LARGEST_FILE:
            raise UsageError(TOO_LARGE if file.content else "the file is empty")
        digest = hashlib.sha256(file.content).hexdigest()
        if store.attachments.get(digest) != file.content:
            store.attachments.put(digest, file.content)
        name = NOT_IN_A_NAME.sub("_", re.split(r"[/\\]", file.name)[-1])[-80:].strip(". ") or "attachment"
        comment = replace(comment, file_name=name, file_digest=digest, file_size=len(file.content))
    ledger.draft.add([comment])
    ledger.append()
    return replace(comment, entry=ledger.chain.head()[0])


def attached_in(ledger: Ledger, store: Store, entry: int, domains: Sequence[str] | None) -> Attachment:
    for comment in ledger.comments.with_files(entry):
        # An exception may have moved to another domain since.
        exception = ledger.exceptions.with_keys([comment.about]).get(comment.about)
        if domains is None or (exception or comment).domain in domains:
            return attachment_of(store, comment)
    raise UsageError(f"entry {entry} has no attachment")


def attachment_of(store: Store, comment: Comment) -> Attachment:
    content = store.attachments.get(str(comment.file_digest))
    if content is None or hashlib.sha256(content).hexdigest() != comment.file_digest:
        problem = "is no longer stored" if content is None else "has been altered"
        raise EngineError(
            f"the file {comment.file_name} that {comment.person} attached in entry {comment.entry} {problem}; "
            "restore it from a backup"
        )
    return Attachment(name=str(comment.file_name), content=content)


def problems(ledger: Ledger, store: Store) -> Iterator[str]:
    for comment in ledger.comments.with_files():
        try:
            attachment_of(store, comment)
        except EngineError as error:
            yield str(error)
