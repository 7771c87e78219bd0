"""Who holds which role, from the project's `crossfoot_roles` seed."""

import csv
from dataclasses import dataclass
from pathlib import Path

from crossfoot.base.failures import RefusedError, UsageError

COLUMNS = ("domain", "role", "person", "may_sign")
YES, NO = ("true", "yes", "1"), ("false", "no", "0", "")


@dataclass(frozen=True)
class Holder:
    domain: str
    role: str
    person: str
    may_sign: bool


@dataclass(frozen=True)
class Roles:
    holders: tuple[Holder, ...] = ()

    def within(self, domain: str) -> list[Holder]:
        return [holder for holder in self.holders if holder.domain in (domain, "*")]

    def people(self, domain: str, role: str) -> list[str]:
        return sorted({holder.person for holder in self.within(domain) if holder.role == role})

    def signers(self, domain: str) -> list[str]:
        return sorted({holder.person for holder in self.within(domain) if holder.may_sign})

    def require_a_say(self, person: str, domain: str, owner: str, what: str) -> None:
        """Once the seed names anyone, only the owner of a thing or a signer of its domain decides on it."""
        people = sorted({*self.people(domain, owner), *self.signers(domain)})
        if self.holders and person not in people:
            raise RefusedError(
                f"{person} neither owns {what} nor signs {domain}. seeds/crossfoot_roles.csv gives the role "
                f"{owner} or `may_sign` there to {', '.join(people) or 'nobody'}"
            )


def read_roles(path: Path | None) -> Roles:
    if path is None:
        return Roles()
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = [[cell.strip() for cell in line] for line in csv.reader(file)]
    except (UnicodeDecodeError, csv.Error) as error:
        raise UsageError(f"{path.name} must be comma-separated UTF-8, as every dbt seed is: {error}") from None
    header = [name.lower() for name in lines[0]] if lines else []
    if not set(COLUMNS) <= set(header):
        raise UsageError(f"{path.name} must start with the line {','.join(COLUMNS)}")
    holders = []
    for number, line in enumerate(lines[1:], 2):
        if not any(line):
            continue
        row = dict(zip(header, line, strict=False))
        domain, role, person, may_sign = (row.get(name, "") for name in COLUMNS)
        if len(line) != len(header) or not (domain and role and person) or may_sign.lower() not in YES + NO:
            raise UsageError(f"{path.name} line {number} needs a domain, a role, a person, and true or false")
        holders.append(Holder(domain, role, person, may_sign.lower() in YES))
    return Roles(tuple(holders))
