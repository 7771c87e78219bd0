"""What the gate on positions found: each published model's money, and the positions that cannot be totalled."""

import json
from dataclasses import dataclass, field

from crossfoot.base.failures import Failure
from crossfoot.base.local import Row
from crossfoot.dbt_bridge.catalogue import POSITION_GATE, Catalogue
from crossfoot.declarations.publishing import Money
from crossfoot.store.connection import Connection


@dataclass
class Resolved:
    money: dict[str, dict[str, Money]] = field(default_factory=dict)
    """By model, and by the name of each numeric column in lower case."""
    positions: dict[str, Row] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)


def read_gate(connection: Connection, catalogue: Catalogue) -> Resolved:
    """The gate's rows decide, and not dbt's status for it, which a project's settings could soften."""
    resolved = Resolved()
    gate = catalogue.nodes.get(POSITION_GATE)
    for row in connection.query(f"select * from {gate.relation_name} order by model") if gate else []:
        if row["code"]:
            resolved.failures.append(Failure(row["code"], row["message"]))
            continue
        found = json.loads(row["resolved"])
        resolved.money[row["model"]] = {name: Money(**money) for name, money in found["money"].items()}
        if found["position"]:
            resolved.positions[row["model"]] = found["position"]
    if unchecked := [each.name for each in catalogue.publications if each.name not in resolved.money]:
        message = f"{POSITION_GATE} is disabled or replaced, and {', '.join(unchecked)} cannot be published without it"
        resolved.failures.append(Failure("BUILD_INCOMPLETE", message))
    return resolved
