"""Take each gate out of a scratch copy of the repository, and see the test that names it fail.

Those in `ALONE` are taken out one at a time. Others, whose tests are separate feeds of one build, go several at a time.
The other half's tests run beside them and must still pass, which shows that each failure is its own gate's doing.
"""

import os
import shutil
import subprocess
import sys
from typing import NamedTuple
from xml.etree import ElementTree

import pytest

from harness import REPO, dataset

PARTS = ("scripts", "macros", "models", "tests", "seeds", "snapshots", "integration_tests")
FILES = ("dbt_project.yml", "profiles.yml", "pyproject.toml")


class Cut(NamedTuple):
    file: str
    gate: str
    without: str
    test: str


def in_sql(file, gate, without, case):
    return Cut(f"macros/gate/{file}.sql", gate, without, f"test_data_gates.py::test_the_verdict[{case}]")


def in_intake(file, gate, without, case):
    return Cut(
        f"scripts/crossfoot/intake/{file}.py", gate, without, f"test_transfer.py::test_the_failure_is_named[{case}]"
    )


def in_verdict(gate, without, test, file="publishing/build/verdict"):
    return Cut(f"scripts/crossfoot/{file}.py", gate, without, f"test_build_verdict.py::{test}")


OF_RULES = "evidence/exceptions/gate_failures"
HERE = "test_gates_can_fail.py"
GUARD = "test_guard.py::test_each_unguarded_read_is_named_with_its_fix"
GROUPS = {
    "data, first half": [
        in_sql("checks_for", "crossfoot.missing_keys(dataset), ", "", "no_key"),
        in_sql("version_findings", "where _version < _prior_version", "where false", "older_version"),
        in_sql("checks_for", "if not dataset.allow_empty", "if false", "nothing"),
        in_sql("size_findings", "if band.min is not none", "if false", "below_band"),
        in_sql("checks_for", "if dataset.signs", "if false", "positive_refund"),
        in_sql("control_comparison", "'count(*) - 1'", "'0'", "repeated_line"),
        in_sql("control_comparison", "if control.count else [] -%}", "if false else [] -%}", "one_failure_a_group"),
        in_sql("control_findings", "where failed", "where failed and verdict <> 'extra'", "one_sided"),
    ],
    "data, second half": [
        in_sql("checks_for", ", crossfoot.duplicate_keys(dataset)", "", "twice"),
        in_sql("version_findings", "and _differs is not null", "and false", "same_version"),
        in_sql("size_findings", "'abs(row_count - previous_rows) * 100", "'0", "jump"),
        in_sql("size_findings", "deleted * 10 > held", "false", "shrunk_snapshot"),
        in_sql(
            "control_comparison",
            "control.tolerance.get(column.name)",
            "control.tolerance.get(column.name) and 999",
            "past_tolerance",
        ),
        in_sql("control_comparison", "when sum(_filled_{{ loop.index }}) = sum(_rows)", "when true", "empty_amount"),
        in_sql("control_comparison", "if control.scope == 'position'", "if false", "position_counts_a_record_twice"),
    ],
    "transfer, first half": [
        in_intake("transfer", "(found[algorithm] != claimed)", "False", "wrong_digest"),
        in_intake("transfer", "not path.resolve().is_relative_to(folder.resolve())", "False", "linked_out"),
        in_intake("transfer", 'found != known["sha256"]', "False", "imported_file_changed"),
        in_intake("delivery", "resource.rows not in found", "False", "wrong_rows"),
        in_intake("order", "(slot.created < other.created)", "0", "created_goes_back"),
        in_intake("succession", "if twin and not is_newer", "if False", "monday_sent_again"),
        in_intake("succession", "delivery.sequence <= expected", "True", "sequence_gap"),
    ],
    "transfer, second half": [
        in_intake("transfer", "(resource.bytes not in (None, size))", "False", "wrong_size"),
        in_intake("manifest", ' and ".." not in PurePosixPath(path).parts', "", "parent_path"),
        in_intake("delivery", "manifest.count_of_rows not in totals", "False", "wrong_package_rows"),
        in_intake(
            "delivery", 'receipt.fail(name, Failure("SEQUENCE_GAP", problem))', "pass", "incomplete_then_complete"
        ),
        in_intake(
            "delivery",
            'receipt.fail(delivery, Failure("FILE_MISSING", problem, subject=name), dataset)',
            "pass",
            "absent_dataset",
        ),
        in_intake("order", "if other.imported), None)", "if False), None)", "slipped_in_behind"),
        in_intake("order", "(slot.sequence < other.sequence)", "0", "sequence_goes_back"),
    ],
    "verdict": [
        in_verdict(
            'if outcome == "fail":',
            "if False:",
            "test_a_failing_test_holds_back_models_that_it_does_not_cover",
            OF_RULES,
        ),
        in_verdict(
            'outcome == "warn" and not rule.settings.owner', "False", "test_a_warning_that_nobody_owns_blocks", OF_RULES
        ),
        in_verdict("if not catalogue.rules:", "if False:", "test_no_tests_at_all"),
        in_verdict("if missing:", "if False:", "test_a_selection_that_leaves_tests_out"),
        in_verdict("if tested not in names and", "if False and", "test_a_test_dropped_by_a_mistyped_name"),
        in_verdict(
            "if is_broken and", "if False and", "test_a_broken_model_is_our_fault_and_skips_are_not_counted_again"
        ),
        in_verdict(
            'yield broken(connection, "dbt stopped before it finished", results.stopped_by, results.stopped_by)',
            "pass",
            "test_results_left_by_an_earlier_build_are_not_believed",
        ),
    ],
    "the rest": [
        in_sql("control_findings", "where failed", "where failed and verdict <> 'missing'", "one_sided"),
        in_sql("size_findings", "'row_count > ' ~ band.max", "'false'", "")._replace(
            test=f"{HERE}::test_too_many_rows"
        ),
        in_sql("checks_for", "if dataset.group_listings", "if false", "")._replace(
            test="test_versions.py::test_a_control_of_zeros_withdraws_its_batch_once_that_is_allowed"
        ),
        in_intake("shapes", "dataset.changed_after != last.delivery", "False", "")._replace(
            test="test_versions.py::test_stored_records_are_never_given_another_meaning_unasked"
        ),
        in_intake("transfer", "read_manifest(folder).digest != delivery.digest", "False", "")._replace(
            test=f"{HERE}::test_an_imported_manifest_that_is_dated_again"
        ),
        in_verdict("if catalogue.feeds and gate not in catalogue.nodes:", "if False:", "")._replace(
            test=f"{HERE}::test_a_gate_that_the_project_switches_off"
        ),
    ],
    "what a bare build checks": [
        Cut(
            "macros/gate/unguarded_reads.sql",
            "gate not in node.depends_on.nodes",
            "false",
            "test_guard.py::test_a_bare_build_fails_on_a_direct_read",
        ),
        Cut(
            "tests/crossfoot/crossfoot_deliveries_reconcile.sql",
            "select * from {{ findings }}",
            "select * from {{ findings }} where false",
            "test_transfer.py::test_a_bare_build_fails_too_and_says_why",
        ),
    ],
    "what only the wrapper checks": [
        Cut("scripts/crossfoot/publishing/build/guard.py", "_reads(query, names, dialect) or ", "", GUARD),
        Cut(
            "scripts/crossfoot/publishing/build/readback.py",
            "if ours != theirs:",
            "if False:",
            "test_readback.py::test_what_every_test_passes_is_still_read_back",
        ),
    ],
}


def statement(file, gate, without, case):
    return Cut(f"macros/gate/{file}.sql", gate, without, f"test_statements.py::test_the_statement[{case}]")


def refusal(file, gate, without, case):
    return Cut(
        f"{BUILD}/{file}.py", gate, without, f"test_boundary.py::test_what_cannot_be_right_is_refused_by_name[{case}]"
    )


def rule(file, gate, without, test):
    return Cut(f"macros/rules/{file}.sql", gate, without, test)


MONEY = "test_rules_on_money.py"
ROLL = "test_roll_forward.py::test_a_lost_version_and_an_altered_replica_each_break_the_roll"
SIDES = "test_roll_forward.py::test_debits_and_credits_are_each_compared_and_a_part_does_not_vouch_for_a_snapshot"
RENAMED = "test_order.py::test_a_renamed_feed_keeps_its_history_and_its_skips_or_is_refused"
INTAKE, BUILD = "scripts/crossfoot/intake", "scripts/crossfoot/publishing/build"
REMEMBERING = "test_remembering_models.py"
LATER_FILES = "test_add_gates.py::test_a_draft_publishes_the_truth_or_blocks_the_later_file[few]"
ALONE = {
    "sum brought forward": Cut("macros/gate/habit_findings.sql", "abs(_amount) > 10000", "false", LATER_FILES),
    "decimal mark lost": Cut("macros/gate/habit_findings.sql", "own._fractions = 0", "false", LATER_FILES),
    "kinds turned": Cut("macros/gate/sign_findings.sql", "bool_and(_is_turned)", "false", LATER_FILES),
    "roll-forward": Cut(
        "macros/gate/roll_forward.sql", "- _replaced - _deleted <> closing", "<> opening + _delivered - _repeated", ROLL
    ),
    "recorded opening": Cut("macros/gate/roll_forward.sql", "coalesce(_recorded, ", "coalesce(null, ", ROLL),
    "balance in a file": statement(
        "stated_balances", "case when _breaks > 0 then\n", "case when false then\n", "lost_line"
    ),
    "balance before": statement("balances", "when _before_2 is null", "when true", "statement_skipped"),
    "balance of a repeat": statement(
        "balances", "opening <> _before_2 or", "true or", "equal_payment_to_the_same_balance"
    ),
    "earlier statement": statement("balances", "(added = 0 or starts_history)", "true", "old_download_reworded"),
    "statements join up": statement("statements", "sum(greatest(_surplus, 0)) > 1", "false", "file_between_is_lost"),
    "overlap": statement("checks_for", "if overlap and overlap.when != 'resent'", "if false", "day_left_standing"),
    "day replaced in part": statement(
        "checks_for", "if dataset.replaces_unproved_days", "if false", "backdated_line_alone"
    ),
    "stored and passed over": statement(
        "checks_for", "if dataset.status_columns", "if false", "voided_and_passed_over"
    ),
    "older change": statement("checks_for", "if dataset.changed_at", "if false", "changed_back"),
    "mostly repeated": statement("checks_for", "if overlap and not overlap.proved", "if false", "last_line_withdrawn"),
    "named range": statement("overlap_findings", "in dataset.named_ranges", "in []", "rebooked_in_range"),
    "early end": statement("checks_for", "if dataset.named_ends", "if false", "newest_cut_short"),
    "stranger": statement("checks_for", "if dataset.new_words", "if false", "another_kind_of_file"),
    "undone": statement("checks_for", "if dataset.undated", "if false", "old_export_undoes"),
    "created again": statement("checks_for", "if dataset.is_dated_by_creation", "if false", "created_again"),
    "line left out": statement("checks_for", "if dataset.document_key", "if false", "line_removed"),
    "turned signs": statement("checks_for", "elif dataset.rolled", "elif false", "signs_turned"),
    "case of keys": statement("checks_for", "if dataset.may_change_case", "if false", "key_in_another_case"),
    "adding up": statement("checks_for", "in dataset.adds_up", "in []", "does_not_add_up"),
    "another time": statement("checks_for", "if dataset.named_starts", "if false", "last_years"),
    "subtotals": statement("checks_for", "if is_unproved and dataset.dated_by", "if false", "subtotals"),
    "copies": statement("checks_for", "if is_unproved and dataset.occurrence", "if false", "started_again"),
    "cancelling": statement("checks_for", "in dataset.sums_to_zero", "in []", "does_not_cancel"),
    "skipped weeks": statement("checks_for", "if dataset.may_skip_days and not", "if false and not", "weeks_lost"),
    "replaced by a part": statement(
        "checks_for", "if dataset.replaces_unproved_groups", "if false", "replaced_by_a_part"
    ),
    "stale increments": Cut(
        f"{BUILD}/rebuilds.py",
        "if differs(columns):",
        "if False:",
        "test_readback.py::test_an_incremental_model_must_hold_what_a_full_refresh_gives",
    ),
    "altered store": Cut(
        "scripts/crossfoot/ledger/stored_files.py",
        "!= known.digest",
        "is None",
        "test_stored_files.py::test_each_altered_file_is_found_and_stops_only_what_rests_on_it",
    ),
    "resent file": statement("checks_for", "if dataset.resent", "if false", "resent_with_other_days"),
    "overlap in one delivery": statement(
        "checks_for", "and dataset.has_several_files", "and false", "reworded_in_one_delivery"
    ),
    "rows saved again": in_intake("history", "has_same_rows or ", "", "saved_and_sent_again"),
    "immutable": statement("checks_for", "if dataset.immutable", "if false", "immutable_changes"),
    "each side": Cut("macros/gate/control_comparison.sql", "if control.sided", "if false", SIDES),
    "wide band": in_sql("size_findings", "and {{ band.max_change_percent }} > 50", "and false", "shrunk_by_any_share"),
    "one of several trailers": Cut(f"{INTAKE}/gate_terms.py", "<= 1", ">= 0", SIDES),
    "loose file": in_intake("folder_walk", "unread.check_loose_files(intake, receipt)", "pass", "beside_the_folders"),
    "unclaimed file": in_intake(
        "delivery", "unread.check_unclaimed_files(intake, receipt, name, unclaimed)", "pass", "listed_and_unclaimed"
    ),
    "unlisted file": in_intake(
        "folder_walk",
        "unread.check_unlisted_files(intake, receipt, folder, delivery)",
        "pass",
        "dropped_into_an_imported_folder",
    ),
    "future": in_intake("delivery", "created > intake.clock + CLOCK_DRIFT", "False", "created_in_the_future"),
    "renamed feed": Cut(f"{INTAKE}/renaming.py", "if lost and not is_allowed", "if False and not is_allowed", RENAMED),
    "widened files": Cut(f"{INTAKE}/landing.py", "    require_same_files(dataset, feed, history)", "    pass", RENAMED),
    "outdated increments": Cut(
        "scripts/crossfoot/publishing/attempt.py",
        "if not full_refresh:",
        "if False:",
        "test_order.py::test_an_incremental_model_must_be_built_again",
    ),
    "a name with no ref": refusal(
        "reads_by_name",
        "if other not in self._ancestors(node) and node not in self._ancestors(other):",
        "if False:",
        "names_a_stranger",
    ),
    "a search": refusal("reads_by_name", "if lookup.finds(schema, name):", "if False:", "searches_the_undeclared"),
    "a hook on another's table": refusal(
        "boundary", "if is_anothers and token", "if False and token", "changes_what_was_tested"
    ),
    "a read of a held write": refusal("held", "reads & self.writers.keys()", "()", "reads_a_held_write"),
    "a change to a held read": refusal("held", "changes & self.readers.keys()", "()", "changes_a_held_read"),
    "a read of a held file": refusal("held", "product(paths, files.items())", "()", "reads_a_held_file"),
    "writes wait": Cut(
        f"{BUILD}/boundary.py",
        "elif self._writes_outside(statement):",
        "elif False:",
        "test_boundary.py::test_a_blocked_run_lets_no_figure_out",
    ),
    "microbatch": Cut(
        f"{BUILD}/remembered_state.py",
        'node.config.incremental_strategy == "microbatch"',
        "False",
        f"{REMEMBERING}::test_a_microbatch_model_has_late_rows_and_one_that_moved_to_another_batch_once",
    ),
    "indexes": Cut(
        f"{BUILD}/remembered_state.py",
        'node.config.get("indexes") or []',
        "[]",
        f"{REMEMBERING}::test_a_restored_table_has_its_unique_index",
    ),
    "flags": Cut(
        "scripts/crossfoot/dbt_bridge/invocation.py",
        "flags.unasked_for(full_refresh)",
        "[]",
        "test_build_verdict.py::test_what_dbt_really_ran_with_is_checked",
    ),
    "a raw read beside": Cut(
        "macros/versions/current_version.sql",
        "{%- do crossfoot.refuse_raw_reads_beside() -%}",
        "",
        "test_guard.py::test_a_bare_build_fails_a_raw_read_beside_a_guarded_one",
    ),
    "position rows": rule(
        "positions/positions",
        "having count(*) > 0",
        "having count(*) < 0",
        f"{MONEY}::test_a_bare_build_fails_a_position_that_no_total_can_hold",
    ),
    "position currency": rule(
        "positions/resolved_position",
        "{% if found.problem %}",
        "{% if false %}",
        "test_positions.py::test_a_position_never_adds_currencies_whatever_its_sums_are_called",
    ),
    "unknown currency": rule(
        "sides/currencies",
        "if found[role].problem %}",
        "if false %}",
        f"{MONEY}::test_a_converted_amount_is_in_the_currency_that_it_is_compared_with_or_is_refused",
    ),
    "deduction": rule(
        "settlements/settlement_items",
        "~ can_deduct ~",
        "~ 'true' ~",
        f"{MONEY}::test_a_fee_in_another_currency_is_never_deducted",
    ),
    "each currency of a record": rule(
        "records/record_comparison",
        "if is_money and",
        "if false and",
        f"{MONEY}::test_every_money_column_of_a_record_is_compared_with_its_currency",
    ),
    "misdated batch": rule(
        "sides/due",
        "1 + ahead_days)",
        "99999)",
        "test_rules.py::test_a_batch_that_is_dated_ahead_is_not_due_unless_it_is_misdated",
    ),
    "period before": Cut(
        "tests/generic/balance_rolls_forward.sql",
        "crossfoot.periods_among(grain, period)",
        "[]",
        "test_rules.py::test_a_period_opens_with_the_closing_balance_of_the_one_before",
    ),
}
GROUPS |= {f"alone: {name}.": [cut] for name, cut in ALONE.items()}


@pytest.fixture
def crm(sandbox):
    sandbox.feed("crm", dataset("people", ["id"], row_count_band={"min": 1, "max": 2}))
    sandbox.deliver("crm", "d1", {"people": "id\n1\n"}, created="2026-09-14T10:00:00Z")
    return sandbox


@pytest.mark.soak
def test_too_many_rows(crm):
    crm.deliver("crm", "d1", {"people": "id\n1\n2\n3\n"})
    assert "at most 2" in crm.blocked(1).messages("ROW_COUNT_OUT_OF_BAND")


@pytest.mark.soak
def test_an_imported_manifest_that_is_dated_again(crm):
    crm.publish().ok()
    crm.deliver("crm", "d1", {"people": "id\n1\n"}, created="2026-09-15T10:00:00Z")
    assert crm.blocked(3).codes == ["DELIVERY_CHANGED"]


@pytest.mark.soak
def test_a_gate_that_the_project_switches_off(crm):
    with (crm.root / "dbt_project.yml").open("a") as settings:
        settings.write("data_tests:\n  crossfoot:\n    +enabled: false\n")
    messages = crm.blocked(4).messages("BUILD_INCOMPLETE")
    assert "crossfoot_deliveries_reconcile is disabled" in messages
    assert "crossfoot_reads_are_guarded is disabled" in messages


def in_its_folder(test):
    file, _, name = test.partition("::")
    return f"{next(REPO.glob(f'integration_tests/**/{file}')).relative_to(REPO)}::{name}"


@pytest.mark.soak
@pytest.mark.parametrize("group", GROUPS)
def test_without_the_gate_its_test_fails(tmp_path, group):
    copy = tmp_path / "crossfoot"
    for part in PARTS:
        shutil.copytree(REPO / part, copy / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name in FILES:
        shutil.copy(REPO / name, copy)
    for cut in GROUPS[group]:
        before, after = (copy / cut.file).read_text().split(cut.gate)
        (copy / cut.file).write_text(before + cut.without + after)

    kind = group.partition(",")[0]
    tests = [in_its_folder(cut.test) for name in GROUPS if name.startswith(kind) for cut in GROUPS[name]]
    command = [sys.executable, "-m", "pytest", "-m", "", "--junitxml=results.xml", "--basetemp=work", *tests]
    done = subprocess.run(
        command, cwd=copy, env={**os.environ, "PYTHONPATH": str(copy / "scripts")}, capture_output=True, text=True
    )
    cases = list(ElementTree.parse(copy / "results.xml").iter("testcase"))
    # A cut that merely breaks the code would fail its test too, so a crash does not count.
    assert not any(word in done.stdout for word in ("Traceback (most", "Compilation Error", "ERROR at setup")), (
        done.stdout
    )
    failed = {case.get("name") for case in cases if case.find("failure") is not None}
    assert (len(cases), failed) == (len(tests), {cut.test.partition("::")[2] for cut in GROUPS[group]}), done.stdout
