{% macro checks_for(dataset) %}
    {%- set checks = [crossfoot.missing_keys(dataset), crossfoot.duplicate_keys(dataset)] -%}
    {%- if dataset.version -%}
        {%- do checks.extend([crossfoot.version_regressions(dataset), crossfoot.version_conflicts(dataset)]) -%}
    {%- endif -%}
    {%- if dataset.immutable -%}
        {%- do checks.append(crossfoot.changed_records(dataset)) -%}
    {%- endif -%}
    {%- if dataset.changed_at and not dataset.immutable and not dataset.is_first -%}
        {%- do checks.append(crossfoot.older_changes(dataset)) -%}
    {%- endif -%}
    {%- if dataset.new_words and not (dataset.immutable or dataset.version) -%}
        {%- do checks.append(crossfoot.replaced_by_strangers(dataset)) -%}
    {%- endif -%}
    {%- if dataset.undated and dataset.dated_by and not (dataset.immutable or dataset.version or dataset.changed_at or dataset.is_first) -%}
        {%- do checks.append(crossfoot.changes_undone(dataset)) -%}
    {%- endif -%}
    {%- if dataset.is_dated_by_creation and not (dataset.immutable or dataset.version or dataset.is_first) -%}
        {%- do checks.append(crossfoot.created_again(dataset)) -%}
    {%- endif -%}
    {%- set overlap = dataset.overlap_check -%}
    {%- if overlap and overlap.when != 'resent' and not dataset.is_first -%}
        {%- do checks.append(crossfoot.overlap_mismatches(dataset)) -%}
    {%- endif -%}
    {%- if dataset.resent -%}
        {%- do checks.append(crossfoot.resent_files(dataset)) -%}
    {%- endif -%}
    {%- if dataset.replaces_unproved_days and not dataset.is_first -%}
        {%- do checks.append(crossfoot.days_replaced_in_part(dataset)) -%}
    {%- endif -%}
    {%- if dataset.replaces_unproved_groups and not dataset.is_first -%}
        {%- do checks.append(crossfoot.groups_replaced_by_a_part(dataset)) -%}
    {%- endif -%}
    {%- if dataset.status_columns and not dataset.is_first -%}
        {%- do checks.append(crossfoot.stored_and_passed_over(dataset)) -%}
    {%- endif -%}
    {%- if overlap and not overlap.proved and not dataset.is_first -%}
        {%- do checks.append(crossfoot.mostly_repeated_files(dataset)) -%}
    {%- endif -%}
    {%- if dataset.document_key and not dataset.is_first -%}
        {%- do checks.append(crossfoot.lines_left_out(dataset)) -%}
    {%- endif -%}
    {%- if dataset.may_skip_days and not dataset.is_first -%}
        {%- do checks.append(crossfoot.skipped_days(dataset)) -%}
    {%- endif -%}
    {%- if dataset.may_skip_days and dataset.named_daily -%}
        {%- do checks.append(crossfoot.days_without_a_file(dataset)) -%}
    {%- endif -%}
    {%- if dataset.consecutive -%}
        {%- do checks.append(crossfoot.numbers_left_out(dataset)) -%}
    {%- endif -%}
    {%- if dataset.named_ends and dataset.mode == 'changes' and dataset.dated_by and not dataset.proofs -%}
        {%- do checks.append(crossfoot.early_ends(dataset)) -%}
    {%- endif -%}
    {%- if overlap and overlap.whole_days and overlap.when == 'always' and not overlap.proved and dataset.has_several_files -%}
        {%- do checks.append(crossfoot.overlapping_files(dataset)) -%}
    {%- endif -%}
    {%- if not dataset.allow_empty -%}
        {%- do checks.append(crossfoot.empty_deliveries(dataset)) -%}
    {%- endif -%}
    {%- if dataset.group_listings -%}
        {%- do checks.append(crossfoot.emptied_groups(dataset)) -%}
    {%- endif -%}
    {%- if dataset.row_count_band -%}
        {%- do checks.append(crossfoot.rows_out_of_band(dataset)) -%}
    {%- endif -%}
    {%- if dataset.mode == 'snapshot' -%}
        {%- do checks.append(crossfoot.mass_deletions(dataset)) -%}
    {%- endif -%}
    {%- if dataset.mode == 'snapshot' and not (dataset.row_count_band or dataset.from_table) -%}
        {%- do checks.append(crossfoot.lost_tails(dataset)) -%}
    {%- endif -%}
    {%- if dataset.signs -%}
        {%- do checks.append(crossfoot.wrong_signs(dataset)) -%}
    {%- elif dataset.rolled and not dataset.proofs and not dataset.is_first -%}
        {%- do checks.append(crossfoot.turned_signs(dataset, dataset.rolled[0])) -%}
        {%- for kind in dataset.kind_columns[:1] -%}
            {%- do checks.append(crossfoot.turned_kinds(dataset, dataset.rolled[0], kind)) -%}
        {%- endfor -%}
    {%- endif -%}
    {%- if dataset.rolled and not (dataset.proofs or dataset.is_first) -%}
        {%- do checks.append(crossfoot.lost_decimal_marks(dataset)) -%}
    {%- endif -%}
    {%- if dataset.named_starts and dataset.dated_by and dataset.mode == 'changes' -%}
        {%- do checks.append(crossfoot.lines_of_another_time(dataset)) -%}
    {%- endif -%}
    {%- set is_unproved = dataset.rolled and not (dataset.proofs or dataset.is_proved_whole or dataset.is_first) -%}
    {%- if is_unproved and dataset.dated_by -%}
        {%- do checks.append(crossfoot.subtotals_by_day(dataset)) -%}
    {%- endif -%}
    {%- if is_unproved and dataset.refuse_summary_lines and dataset.mode == 'changes' and not dataset.sums_to_zero -%}
        {%- do checks.append(crossfoot.sums_brought_forward(dataset)) -%}
    {%- endif -%}
    {%- if is_unproved and dataset.occurrence -%}
        {%- do checks.append(crossfoot.lines_written_twice(dataset)) -%}
    {%- endif -%}
    {%- if dataset.may_change_case and not dataset.is_first -%}
        {%- do checks.append(crossfoot.keys_in_another_case(dataset)) -%}
    {%- endif -%}
    {%- if dataset.bank_format == 'ofx' and dataset.key == ['id'] and not dataset.is_first -%}
        {%- do checks.append(crossfoot.redated_entries(dataset)) -%}
    {%- endif -%}
    {%- for sum in dataset.adds_up -%}
        {%- do checks.append(crossfoot.wrong_sums(dataset, sum)) -%}
    {%- endfor -%}
    {%- for name in dataset.sums_to_zero -%}
        {%- do checks.append(crossfoot.uncancelled_sums(dataset, name)) -%}
    {%- endfor -%}
    {{- return(checks) -}}
{% endmacro %}
