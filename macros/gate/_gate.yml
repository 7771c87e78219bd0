macros:
- name: landing
  description: A table of the schema into which the pending deliveries were landed.

- name: deliveries
  description: 'A relation of every committed and pending delivery: `feed`, `delivery`, `number`, `as_of`, `as_of_day`,
    `imported_on`, `is_dated`, `has_day`, `place` and `pending`.'

- name: landed_datasets
  description: Each dataset's declaration as intake checked it, with its defaults and its landing tables.

- name: delivery_findings
  description: 'Everything wrong with the pending deliveries: what intake found in the files, and what the checks find
    in the rows.'

- name: checks_for
  description: The checks that a dataset's declaration implies, each as a query of findings.

- name: finding
  description: The select list that all checks share.

- name: place
  description: SQL for a landed row's file and line.

- name: group_text
  description: SQL that names a group or a key in words, such as `campus = 'north'`.

- name: missing_keys
  description: 'KEY_MISSING: rows with an empty key part, version or `replaces_by` column.'

- name: duplicate_keys
  description: 'DUPLICATE_KEY: keys that one delivery holds more than once.'

- name: version_regressions
  description: 'VERSION_REGRESSION: records sent with a lower version than they have.'

- name: version_conflicts
  description: 'VERSION_CONFLICT: records sent with their current version and other content.'

- name: arrivals
  description: A dataset's pending deliveries, with their row counts and what has been allowed of them.

- name: is_not_allowed
  description: SQL that is true of a row whose delivery nobody has allowed past that kind of failure.

- name: empty_deliveries
  description: 'EMPTY_DATASET: deliveries with no rows, once the replica has some.'

- name: rows_out_of_band
  description: 'ROW_COUNT_OUT_OF_BAND: deliveries outside the declared band.'

- name: mass_deletions
  description: 'ROW_COUNT_OUT_OF_BAND: snapshots that delete over a tenth of the records, with nothing to vouch for them.'

- name: changed_records
  description: 'VERSION_CONFLICT: records of an `immutable` dataset that would be changed or deleted.'

- name: overlap_mismatches
  description: 'OVERLAP_MISMATCH: stored lines that a delivery lacks, of the days that it covers.'

- name: skipped_days
  description: 'SEQUENCE_GAP: an unusual pause in the lines, between two deliveries.'

- name: early_ends
  description: 'SEQUENCE_GAP: lines that stop unusually long before the last day that their file is named for.'

- name: unusual_pauses
  description: Those pauses in a dataset's lines that the four weeks before them give no reason to expect.

- name: replaced_by_strangers
  description: 'OVERLAP_MISMATCH: a file with a new word in its name, which would change or delete stored records.'

- name: changes_undone
  description: 'OVERLAP_MISMATCH: a file that ends before the stored lines, and puts a record back as it once was.'

- name: created_again
  description: 'OVERLAP_MISMATCH: a file that gives most of the stored records in it another day of creation.'

- name: uncancelled_sums
  description: 'CONTROL_MISMATCH: an amount of `sums_to_zero` that does not cancel within a delivery.'

- name: groups_replaced_by_a_part
  description: 'OVERLAP_MISMATCH: a file that would replace a period or a batch with half its lines or fewer.'

- name: named_ranges
  description: The first and last days that the names of the pending files give.

- name: overlapping_files
  description: 'OVERLAP_MISMATCH: files of one delivery that cover the same days.'

- name: resent_files
  description: 'OVERLAP_MISMATCH: stored lines that a file lacks when it comes again under its dated name.'

- name: mostly_repeated_files
  description: 'OVERLAP_MISMATCH: lines of an earlier delivery that a file lacks, though it repeats half of them or, if `cumulative`, any.'

- name: lines_left_out
  description: 'OVERLAP_MISMATCH: stored lines of an order that a delivery lacks, though it repeats another of them.'

- name: turned_signs
  description: 'OVERLAP_MISMATCH: a delivery whose amounts mostly go the other way from those of each before it.'

- name: turned_kinds
  description: 'OVERLAP_MISMATCH: a delivery in which each kind of line has the other sign than it has always had.'

- name: lost_decimal_marks
  description: 'OVERLAP_MISMATCH: a delivery whose amounts are whole and far larger, where those before it had fractions.'

- name: sums_brought_forward
  description: 'OVERLAP_MISMATCH: a line whose amount is the sum of the lines above it, or of those that are stored.'

- name: wrong_sums
  description: 'VALUE_INVALID: a line on which a total of `adds_up` is not the sum of its parts.'

- name: redated_entries
  description: 'OVERLAP_MISMATCH: an OFX entry that has the identifier and the amount of a stored one, within two weeks of it.'
- name: keys_in_another_case
  description: 'OVERLAP_MISMATCH: a new record that differs from a stored one only in the case of its key.'

- name: new_habit
  description: 'OVERLAP_MISMATCH: the first recent delivery that shows some pattern, unless it is the feed''s first.'

- name: recent_versions
  description: The versions of the pending deliveries and of the twelve before them.

- name: subtotals_by_day
  description: 'OVERLAP_MISMATCH: a delivery in which one line of most days is the sum of the others.'

- name: lines_written_twice
  description: 'OVERLAP_MISMATCH: a delivery of which a fifth of the lines are copies.'

- name: days_without_a_file
  description: 'SEQUENCE_GAP: where each file has brought the next working day, one that skips a day or brings none.'

- name: leaves_out_a_working_day
  description: Whether any day from Monday to Friday lies between two dates.

- name: lost_tails
  description: 'ROW_COUNT_OUT_OF_BAND: a snapshot that lacks three or more stored records after its own last key.'

- name: is_not_vouched_for
  description: Conditions that leave out the deliveries of which a control covers all rows.

- name: numbers_left_out
  description: 'SEQUENCE_GAP: under `consecutive`, a delivery that leaves out a number of a series.'

- name: lines_of_another_time
  description: 'SEQUENCE_GAP: a file whose lines are all some ten months or more older than its name says.'

- name: days_replaced_in_part
  description: 'OVERLAP_MISMATCH: days that `replaces_by` would withdraw lines of, for a file that may not hold them whole.'

- name: stored_and_passed_over
  description: 'VERSION_CONFLICT: stored records that come again with a status that is passed over.'

- name: older_changes
  description: 'VERSION_REGRESSION: changes that take a record''s `changed_at` back.'

- name: was_stored_and_stays
  description: SQL for whether a span began before a delivery, and is still current after it.

- name: moment_of_line
  description: SQL for the date or time by which overlaps are compared.

- name: how_to_replace_days
  description: The setting by which a dataset's statements would withdraw the lines that they lack.

- name: emptied_groups
  description: 'EMPTY_DATASET: groups of `replaces_by` that a control line of zeros would withdraw.'

- name: wrong_signs
  description: 'VALUE_INVALID: rows whose kind or sign the declared `signs` do not allow.'

- name: control_comparisons
  description: A query for each control of these datasets, and another for its debit and credit totals.

- name: control_comparison
  description: One control's figures beside those recomputed from the rows, for each pending delivery.

- name: control_findings
  description: One finding for each control group that fails, in either direction.

- name: delivery_parts
  description: The totals of each delivery's own rows.

- name: position_parts
  description: The totals of all current records after each delivery, in parts that add up.

- name: claimed_figure
  description: SQL for a control's figure, with the sign that its `only` gives it.

- name: counted_figure
  description: SQL for a row's amount, or zero where a control's `only` leaves it out.

- name: partial_totals
  description: The select list that `delivery_parts` and `position_parts` share.

- name: covered
  description: A condition for the rows that a control is a total of.

- name: side_comparison
  description: A control's debit and credit totals beside those of the rows.

- name: with_sides
  description: A relation with the debit and the credit side of each amount that a control totals apart.

- name: empty_amounts
  description: The first line of each delivery on which a totalled amount is empty.

- name: broken_limit
  description: SQL that says which limit of the band a delivery breaks, or NULL.

- name: spans
  description: Each live version, with the delivery `_from` which it is current and the one `_until` which it is.

- name: is_current_after
  description: A condition for the spans that are current once a delivery is applied.

- name: declared_column
  description: A column's declaration, by its name.

- name: declared_currency
  description: SQL for the currency of a declared column, or NULL.

- name: day_of_line
  description: SQL for the day of a statement's line, in the feed's zone.

- name: roll_forward
  description: Each pending delivery's opening, movements and closing, by measure and currency.

- name: roll_entries
  description: One dataset's figures for `roll_forward`, a row for each step.

- name: fates
  description: Each delivered row as new, revised or repeated, and each version that one replaces.

- name: roll_findings
  description: 'ROLL_FORWARD_BREAK: positions that do not roll forward.'

- name: stated_balances
  description: The openings and closings that the pending deliveries state.

- name: running_balances
  description: Each file's opening and closing, from its running balance, and where that breaks.

- name: statements
  description: Each delivery's closing balance for each account, and what it adds to the stored lines.

- name: balance_figure
  description: A figure in the one type that all balances share.

- name: balances
  description: Whether each statement follows from the closing balance before it.

- name: balance_findings
  description: 'BALANCE_BREAK: statements that do not, and have not been allowed.'

- name: unguarded_reads
  description: The nodes that depend on a dataset and not on the gate.

- name: log_rows
  description: Print a query's first hundred rows while a test runs.

- name: landing_schema
  description: The schema in which deliveries and matches are landed.

- name: is_landed
  description: Whether that schema has a table.
