"""What a file cannot settle: asked at once where someone can answer, and otherwise left in the draft."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from crossfoot.drafting import names


@dataclass
class Interview:
    choose: Callable[[str, Sequence[str]], int | None] = lambda question, choices: None
    """Puts a question, and gives the place of the answer, or None to leave it open."""
    open: list[str] = field(default_factory=list)

    def ask(self, question: str, choices: Sequence[str], otherwise: str) -> int:
        """The answer's place. A question left open is drafted by its first, and `otherwise` says how to undo that."""
        answer = self.choose(question, choices)
        if answer is None:
            self.leave(f"{question} Drafted as: {choices[0]}. Otherwise {otherwise}.")
        return answer or 0

    def leave(self, question: str) -> None:
        """A question that only an edit of the draft can answer."""
        self.open.append(names.inert(question))
