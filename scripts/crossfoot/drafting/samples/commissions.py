"""A made-up insurance agency: policies, their commissions, and a later delivery that corrects a few hundred."""

import random
from collections import defaultdict
from pathlib import Path
from typing import Any

from crossfoot.drafting.samples.deliveries import write_delivery

Record = dict[str, Any]
AGENTS = [f"A{number:02}" for number in range(1, 9)]


def write(deliveries: Path, seed: int = 14) -> None:
    rng = random.Random(seed)
    policies: dict[str, Record] = {}
    commissions: dict[str, Record] = {}
    for sequence, (day, new) in enumerate([("2026-09-13", 400), ("2026-09-14", 40)], 1):
        sent_policies = [
            _corrected_policy(rng, policies[key]) for key in rng.sample(sorted(policies), len(policies) // 10)
        ]
        sent = [_corrected(rng, commissions[key]) for key in rng.sample(sorted(commissions), len(commissions) * 3 // 8)]
        for number in range(len(policies) + 1, len(policies) + new + 1):
            policy = {"policy_id": f"P{number:05}", "version": 1, "product": rng.choice(["health", "life", "motor"])}
            sent_policies.append(policy | {"branch_id": f"B{rng.randint(1, 4)}", "status": "active"})
            sent += [
                {
                    "commission_id": f"C{number:05}-{part}",
                    "version": 1,
                    "policy_id": policy["policy_id"],
                    "agent_id": rng.choice(AGENTS),
                    "earned_on": day,
                    "amount": rng.randint(5_000, 900_000),
                }
                for part in (1, 2)
            ]
        policies |= {policy["policy_id"]: policy for policy in sent_policies}
        commissions |= {commission["commission_id"]: commission for commission in sent}
        tables = {
            "policies": sent_policies,
            "policy_controls": [{"policies": len(sent_policies)}],
            "commissions": [commission | {"amount": _rupees(commission["amount"])} for commission in sent],
            "commission_controls": _by_agent(sent),
            "commission_position": _by_agent(list(commissions.values())),
        }
        write_delivery(deliveries / "agency" / day, tables, f"{day}T23:45:00+05:30", sequence)


def _corrected(rng: random.Random, commission: Record) -> Record:
    agent = rng.choice(AGENTS) if rng.random() < 0.1 else commission["agent_id"]
    return commission | {"version": 2, "agent_id": agent, "amount": commission["amount"] * rng.randint(90, 110) // 100}


def _corrected_policy(rng: random.Random, policy: Record) -> Record:
    return policy | {"version": 2, "branch_id": f"B{rng.randint(1, 4)}", "status": rng.choice(["active", "lapsed"])}


def _by_agent(commissions: list[Record]) -> list[Record]:
    amounts = defaultdict(list)
    for commission in commissions:
        amounts[commission["agent_id"]].append(commission["amount"])
    return [
        {"agent_id": agent, "row_count": len(amounts[agent]), "amount": _rupees(sum(amounts[agent]))}
        for agent in sorted(amounts)
    ]


def _rupees(paise: int) -> str:
    return f"{paise // 100}.{paise % 100:02}"
