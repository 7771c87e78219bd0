"""A change that stops calling a column personal is built on production's values, which still are."""

import re
from dataclasses import replace

from crossfoot.base.outcome import RunFailure
from crossfoot.base.privacy import WITHHELD
from crossfoot.publishing.review.review import Review
from crossfoot.publishing.review.safeguards import NOT_PERSONAL

WHY = "No record is shown until it is agreed that a column is no longer `personal`"
NAMES_ITS_RULE = re.compile(r"(?:rule \S+ )?")


def unless_agreed(review: Review) -> Review:
    """The build did not know to withhold them, so all that could quote a record is left out."""
    changes = (each for each in review.changes or [] if each.what == NOT_PERSONAL and each.needs_agreeing)
    if not (columns := {each.subject.rpartition(".")[2] for each in changes}):
        return review
    said = {"failures": [*map(_without_its_message, review.outcome.failures)], "notices": [WHY]}
    return replace(
        review,
        outcome=review.outcome.model_copy(update=said),
        exceptions=review.exceptions
        and [replace(each, subject=dict.fromkeys(each.subject, WITHHELD), cause=None) for each in review.exceptions],
        positions=review.positions and [each for each in review.positions if columns.isdisjoint(each.position_group)],
        facts=review.facts | {"bridges": {"count": 0, "shown": []}},
    )


def _without_its_message(failure: RunFailure) -> RunFailure:
    return failure.model_copy(update={"message": f"{NAMES_ITS_RULE.findall(failure.message)[0]}{WITHHELD}"})
