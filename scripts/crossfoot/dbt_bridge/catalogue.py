"""Everything that a parsed dbt project declares to Crossfoot."""

import csv
from collections import Counter
from datetime import date, time
from functools import cached_property
from pathlib import Path
from typing import Any

from crossfoot.base.failures import UsageError
from crossfoot.dbt_bridge.project import Project
from crossfoot.declarations.datasets import Dataset
from crossfoot.declarations.feeds import BusinessDay, Feed, feed_named, read_feeds
from crossfoot.declarations.matching import Matching, rule_of
from crossfoot.declarations.publishing import Publication
from crossfoot.declarations.rules import Rule, rule_for_feed, rule_for_test
from crossfoot.declarations.settings import meta_of, parse, suggestion

FINDINGS_MODEL = "model.crossfoot.crossfoot_delivery_findings"
TOTALS_MODEL = "model.crossfoot.crossfoot_control_totals"
ROLL_FORWARD_MODEL = "model.crossfoot.crossfoot_roll_forward"
BALANCES_MODEL = "model.crossfoot.crossfoot_balances"
GATE_MODELS = (FINDINGS_MODEL, TOTALS_MODEL, ROLL_FORWARD_MODEL, BALANCES_MODEL)
DELIVERY_GATE = "test.crossfoot.crossfoot_deliveries_reconcile"
READ_GUARD = "test.crossfoot.crossfoot_reads_are_guarded"
POSITION_GATE = "test.crossfoot.crossfoot_positions_are_whole"
GATES = (DELIVERY_GATE, READ_GUARD, POSITION_GATE)


class Catalogue:
    def __init__(self, manifest: Any, project: Project) -> None:
        self.manifest, self.project = manifest, project
        self.found_personal: dict[str, set[str]] = {}
        """The columns of built models that have turned out to hold personal values."""
        self.holding_erased: set[str] = set()
        """The names of delivered columns in which an erasure found one of its values, and had to leave it."""
        self.nodes = {id: node for id, node in manifest.nodes.items() if node.config.enabled}
        for seed in self.of_type("seed"):
            # dbt's parse cache remembers where a seed was before its project was moved or copied.
            folder = project.root if seed.package_name == project.name else project.packages / seed.package_name
            seed.root_path = str(folder) if folder.is_dir() else seed.root_path
        self.feeds = [
            self._with_a_folder(self._with_holidays(feed)) for feed in read_feeds(list(manifest.sources.values()))
        ]
        self.datasets = {dataset.label: dataset for feed in self.feeds for dataset in feed.datasets}
        self.sources = {
            label: source
            for source in manifest.sources.values()
            if (label := f"{source.source_name}.{source.name}") in self.datasets
        }
        day = parse(BusinessDay, project.variables.get("crossfoot_business_day") or {}, "var crossfoot_business_day")
        zones = {feed.timezone for feed in self.feeds}
        self.timezone = day.timezone or (zones.pop() if len(zones) == 1 else "UTC")
        self.cutoff = f"{day.cutoff or time():%H:%M}"
        self._check_event_times(day)
        self._put_position_gate_last()

    def check(self) -> None:
        """Raise for any wrong declaration now, before a run has begun."""
        _ = self.rules, self.publications
        taken = {(node.database, node.schema) for node in self.of_type("model", "seed", "snapshot")}
        for source in self.sources.values():
            # A model could read it there by its bare name, which the read guard cannot tell from a CTE's.
            if (source.database, source.schema) in taken:
                raise UsageError(
                    f"source {source.source_name}: models are built in `{source.schema}`; give the feed a `schema` "
                    "of its own"
                )

    def _with_a_folder(self, feed: Feed) -> Feed:
        folder, root = self.project.home / "deliveries" / feed.name, self.project.root
        default = folder.relative_to(root) if folder.is_relative_to(root) else folder
        return feed if feed.deliveries else feed.model_copy(update={"deliveries": str(default)})

    def declare(self, feed: Feed) -> None:
        """In place of the feed of that name, with any of its datasets that this one lacks."""
        self.datasets |= {dataset.label: dataset for dataset in feed.datasets}
        datasets = [dataset for dataset in self.datasets.values() if dataset.feed == feed.name]
        whole = feed.model_copy(update={"datasets": datasets})
        self.feeds = [whole if each.name == feed.name else each for each in self.feeds]

    def feed(self, name: str) -> Feed:
        return feed_named(name, self.feeds)

    def named(self, unique_id: str) -> Any:
        """A node or a source."""
        return self.nodes.get(unique_id) or self.manifest.sources[unique_id]

    def ancestors(self, node: str) -> set[str]:
        found: set[str] = set()
        waiting = [node]
        while waiting:
            parent = self.nodes.get(waiting.pop())
            new = set(getattr(parent.depends_on, "nodes", [])) - found if parent else set()
            found |= new
            waiting += new
        return found

    def datasets_behind(self, node: str) -> list[Dataset]:
        ancestors = self.ancestors(node)
        return [self.datasets[label] for label, source in self.sources.items() if source.unique_id in ancestors]

    def feeds_behind(self, node: str) -> list[Feed]:
        names = {dataset.feed for dataset in self.datasets_behind(node)}
        return [feed for feed in self.feeds if feed.name in names]

    def tables_behind(self, node: str) -> dict[str, Any]:
        """The sources that another loader fills, by label."""
        sources = filter(None, map(self.manifest.sources.get, self.ancestors(node)))
        return {label: s for s in sources if (label := f"{s.source_name}.{s.name}") not in self.datasets}

    def roots(self, node: str) -> set[str]:
        """Where its rows come from: sources and models that read nothing or, failing those, seeds."""
        found = {node, *self.ancestors(node)} - {*GATE_MODELS}
        found = {
            each for each in found if not self.ancestors(each) - {*GATE_MODELS} and not each.startswith("function.")
        }
        return {each for each in found if not each.startswith("seed.")} or found

    @cached_property
    def personal(self) -> dict[str, list[str]]:
        """The columns that each source, seed or model declares `personal`, where it has any."""
        found = {}
        for node in (*self.manifest.sources.values(), *self.of_type("model", "seed", "snapshot")):
            settings = {name: meta_of(each, node.name).get("crossfoot") for name, each in node.columns.items()}
            if names := [
                n.lower() for n, given in settings.items() if isinstance(given, dict) and given.get("personal")
            ]:
                found[node.unique_id] = names
        return found

    def of_type(self, *resource_types: str) -> list[Any]:
        return [node for _, node in sorted(self.nodes.items()) if node.resource_type in resource_types]

    @cached_property
    def rules(self) -> list[Rule]:
        tests = [test for test in self.of_type("test") if test.unique_id not in GATES]
        uses = Counter(test.name for test in tests)
        matchings = {rule_of(self.nodes[node].alias): each for node, each in self.matchings.items()}
        return [rule_for_feed(feed) for feed in self.feeds] + [
            rule_for_test(
                test,
                test.name if uses[test.name] == 1 else test.unique_id.removeprefix("test."),
                self.feeds_behind(test.unique_id),
                self.project.name,
                matchings.get(test.name),
            )
            for test in tests
        ]

    @cached_property
    def _settings(self) -> list[tuple[str, Publication]]:
        """Each model's, seed's and snapshot's, and where it is declared."""
        found = []
        for node in self.of_type("model", "seed", "snapshot"):
            where = f"{node.patch_path or node.original_file_path}: {node.name}".split("://")[-1]
            given = meta_of(node, where).get("crossfoot", {})
            found.append((where, parse(Publication, given, where, node=node.unique_id, name=node.alias)))
        return found

    @cached_property
    def remembering(self) -> set[str]:
        return {settings.node for _, settings in self._settings if settings.remembers}

    @cached_property
    def publications(self) -> list[Publication]:
        published: dict[str, Publication] = {}
        for where, publication in self._settings:
            for tie in publication.ties:
                if tie.dataset not in self.datasets:
                    raise UsageError(f"{where}: `ties` names `{tie.dataset}`; {suggestion(tie.dataset, self.datasets)}")
            if publication.publish:
                if publication.name.lower() in (*published, "crossfoot_release"):
                    raise UsageError(
                        f"{where}: the published name `{publication.name}` is taken; give the model an alias"
                    )
                published[publication.name.lower()] = publication
        return list(published.values())

    @cached_property
    def matchings(self) -> dict[str, Matching]:
        return {each.node: each.matching for each in self.publications if each.matching}

    def _put_position_gate_last(self) -> None:
        """A package's test cannot name the project's models, so dbt is told here that this one reads them."""
        if gate := self.nodes.get(POSITION_GATE):
            for node in self.of_type("model", "seed", "snapshot"):
                settings = {**node.meta, **(node.config.meta or {})}.get("crossfoot")
                if isinstance(settings, dict) and settings.get("publish"):
                    gate.depends_on.add_node(node.unique_id)

    def _with_holidays(self, feed: Feed) -> Feed:
        if not feed.calendar or not feed.calendar.holidays:
            return feed
        seeds = {seed.name: seed for seed in self.of_type("seed")}
        name = feed.calendar.holidays
        if name not in seeds:
            raise UsageError(f"source {feed.name}: `holidays` names no seed; {suggestion(name, seeds)}")
        try:
            with seed_file(seeds[name]).open(encoding="utf-8-sig", newline="") as file:
                days = [row[0].strip() for row in csv.reader(file, delimiter=seeds[name].config.delimiter) if any(row)]
            return feed.model_copy(update={"holiday_dates": frozenset(map(date.fromisoformat, days[1:]))})
        except ValueError as error:
            raise UsageError(f"seed {name}: its first column must hold dates such as 2026-10-02 ({error})") from None

    def _check_event_times(self, day: BusinessDay) -> None:
        for feed in self.feeds:
            for dataset in feed.datasets:
                naive = dataset.event_time and dataset.column(dataset.event_time).data_type == "timestamp"
                if naive and day.timezone not in (None, feed.timezone):
                    raise UsageError(
                        f"{dataset.label}: `event_time` is a time of day in {feed.timezone}, and the business day "
                        f"runs in {day.timezone}; declare `{dataset.event_time}` as timestamptz"
                    )


def seed_file(seed: Any) -> Path:
    return Path(seed.root_path, seed.original_file_path)
