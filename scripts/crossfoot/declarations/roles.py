"""Who holds which role, from the project's `crossfoot_roles` seed."""

import csv
from dataclasses import dataclass
from pathlib import Path

from crossfoot.base.failures import RefusedError, UsageError

COLUMNS = ("domain", "role", "person", "may_sign")
YES, NO = ("true", "yes", "1"), ("false", "no", "0", "")
EVERY_DOMAIN = "*"
# This role lets a person read a domain, and no more.
AUDITOR = "auditor"


@dataclass(frozen=True)
class Holder:
    domain: str
    role: str
    person: str
    may_sign: bool
    may_prepare: bool = False
    signs_in_as: str | None = None
    """What the organisation's sign-in calls the person, where that is not `person`."""


@dataclass(frozen=True)
class Roles:
    holders: tuple[Holder, ...] = ()

    def within(self, domain: str) -> list[Holder]:
        return [holder for holder in self.holders if holder.domain in (domain, EVERY_DOMAIN)]

    def held_by(self, person: str) -> list[Holder]:
        return [holder for holder in self.holders if holder.person == person]

    def people(self, domain: str, role: str) -> list[str]:
        return sorted({holder.person for holder in self.within(domain) if holder.role == role})

    def signers(self, domain: str) -> list[str]:
        return sorted({holder.person for holder in self.within(domain) if holder.may_sign})

    def preparers(self, domain: str) -> list[str]:
        return sorted({holder.person for holder in self.within(domain) if holder.may_prepare})

    def working_roles(self, domain: str) -> list[str]:
        """Those to which an exception can be handed."""
        return sorted({holder.role for holder in self.within(domain)} - {AUDITOR})

    def domains_of(self, person: str) -> list[str] | None:
        """Those that the person may read, or None for all."""
        domains = sorted({holder.domain for holder in self.held_by(person)})
        return None if EVERY_DOMAIN in domains else domains

    def works_in(self, person: str, domain: str) -> bool:
        own = [holder for holder in self.within(domain) if holder.person == person]
        return any(holder.role != AUDITOR or holder.may_sign or holder.may_prepare for holder in own)

    def has_a_say(self, person: str, domain: str, owner: str) -> bool:
        return person in (*self.people(domain, owner), *self.signers(domain))

    def role_with_a_say(self, person: str, domain: str, owner: str | None) -> str | None:
        """The owning role if the person holds it, or else one in which they sign."""
        own = [each for each in self.within(domain) if each.person == person and (each.role == owner or each.may_sign)]
        return min(own, key=lambda each: each.role != owner).role if own else None

    def require_a_say(self, person: str, domain: str, owner: str, what: str) -> None:
        """Once the seed names anyone, only the owner of a thing or a signer of its domain decides on it."""
        if self.holders and not self.has_a_say(person, domain, owner):
            people = sorted({*self.people(domain, owner), *self.signers(domain)})
            raise RefusedError(
                f"{person} neither owns {what} nor signs {domain}. seeds/crossfoot_roles.csv gives the role "
                f"{owner} or `may_sign` there to {', '.join(people) or 'nobody'}"
            )

    def person_known_as(self, identity: str) -> str | None:
        """The only one whom the organisation's sign-in can mean."""
        named = {holder.person for holder in self.holders if holder.signs_in_as}
        found = {
            holder.person
            for holder in self.holders
            if _is_same(identity, holder.signs_in_as if holder.person in named else holder.person)
        }
        return found.pop() if len(found) == 1 else None


def _is_same(identity: str, listed: str | None) -> bool:
    # Only ASCII is folded, since the Kelvin sign would otherwise pass for a k.
    is_an_address = "@" in identity and identity.isascii()
    return identity == listed or (is_an_address and identity.lower() == (listed or "").lower())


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
        domain, role, person = (row.get(name, "") for name in ("domain", "role", "person"))
        may_sign, may_prepare = (row.get(name, "").lower() for name in ("may_sign", "may_prepare"))
        if len(line) != len(header) or not (domain and role and person) or {may_sign, may_prepare} - {*YES, *NO}:
            raise UsageError(f"{path.name} line {number} needs a domain, a role, a person, and true or false")
        holders.append(
            Holder(domain, role, person, may_sign in YES, may_prepare in YES, row.get("signs_in_as") or None)
        )
    return Roles(tuple(holders))
