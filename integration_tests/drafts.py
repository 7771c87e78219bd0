"""Draft a declaration from a sample, and try later files against it without a dbt build."""

from crossfoot.drafting.drafts import Hints
from crossfoot.drafting.proposal import propose
from crossfoot.drafting.questions import Interview
from crossfoot.drafting.trial import try_out
from crossfoot.intake.reader import DeliveredFile


def draft_of(db, folder, sample, name, **hints):
    """The draft of a sample, and a function that gives the problems of a later file."""

    def deliver(text, name=name):
        (folder / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        return DeliveredFile(folder / "file", name)

    draft = propose(db, deliver(sample), Hints(**hints), Interview())
    return draft, lambda *later: " ".join(try_out(db, draft, deliver(*later), "UTC").problems)
