macros:
- name: landing
  description: A table of the schema into which the pending deliveries were landed.

- name: deliveries
  description: 'A relation of every committed and pending delivery: `feed`, `delivery`, `number`, `as_of`, `as_of_day`
    and `pending`.'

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

- name: empty_deliveries
  description: 'EMPTY_DATASET: deliveries with no rows, once the replica has some.'

- name: rows_out_of_band
  description: 'ROW_COUNT_OUT_OF_BAND: deliveries outside the declared band.'

- name: mass_deletions
  description: 'ROW_COUNT_OUT_OF_BAND: snapshots with no control or floor that delete over a tenth of the records.'

- name: late_reversions
  description: 'VERSION_REGRESSION: records that a late delivery would take back to an older state.'

- name: emptied_groups
  description: 'EMPTY_DATASET: groups of `replaces_by` that a control line of zeros would withdraw.'

- name: wrong_signs
  description: 'VALUE_INVALID: rows whose kind or sign the declared `signs` do not allow.'

- name: control_comparison
  description: One control's figures beside those recomputed from the rows, for each pending delivery.

- name: control_findings
  description: One finding for each control group that fails, in either direction.

- name: delivery_parts
  description: The totals of each delivery's own rows.

- name: position_parts
  description: The totals of all current records after each delivery, in parts that add up.

- name: partial_totals
  description: The select list that `delivery_parts` and `position_parts` share.

- name: covered
  description: A condition for the rows that a control is a total of.

- name: unguarded_reads
  description: The nodes that depend on a dataset and not on the gate.

- name: log_rows
  description: Print a query's first hundred rows while a test runs.
