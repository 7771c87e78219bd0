"""How a build went, straight from dbt and never from a file that an earlier build may have left."""

from collections.abc import Mapping

from crossfoot.base.records import Record


class NodeResult(Record):
    kind: str
    name: str
    status: str
    message: str | None
    failures: int | None
    error: BaseException | None
    """What was raised, if it broke."""


class BuildResults(Record):
    nodes: Mapping[str, NodeResult]
    stopped_by: BaseException | None
    """Whatever ended dbt early."""

    def status(self, node: str | None) -> str | None:
        return self.nodes[node].status if node and node in self.nodes else None
