macros:
  - name: unequal_pairs
    description: A select that joins `source_copies` to `target_copies` and keeps the pairs that need explaining.
    arguments:
      - {name: comparison, description: From record_comparison.}
      - {name: first_day, description: From first_day_compared.}

  - name: pairs_by_record
    description: A select of `pairs` with the counts and sums over all copies of each key.
    arguments:
      - {name: comparison, description: From record_comparison.}

  - name: record_kind
    description: 'SQL for what a pair is: missing, extra, changed, late and so on.'
    arguments:
      - {name: comparison, description: From record_comparison.}
      - {name: progress, description: From progress_of_both.}
      - {name: carry_days, description: How many days to wait for a side that has stalled.}
      - {name: ahead_days, description: How far ahead a record may be dated and still be waited for.}

  - name: record_detail
    description: SQL for a short sentence about a finding.
    arguments:
      - {name: comparison, description: From record_comparison.}

  - name: record_outputs
    description: The `columns` that records_match returns, and the SQL for each on a row of `findings`.
    arguments:
      - {name: comparison, description: From record_comparison.}
      - {name: first_day, description: From first_day_compared.}

  - name: is_bridged
    description: SQL that is true for a day that the bridge covers.
    arguments:
      - {name: day, description: SQL for the calendar date.}
      - {name: first_day, description: From first_day_compared.}

  - name: numbered_copies
    description: A select of the rows with `_copy`, a row's number within its key, and `_copies`.
    arguments:
      - {name: rows, description: What to select from.}
      - {name: key, description: The columns that identify a record.}
      - {name: order, description: The columns that order a key's copies.}

  - name: default__numbered_copies
    description: numbered_copies by default, with the same arguments.

  - name: duckdb__numbered_copies
    description: numbered_copies on DuckDB, with the same arguments.

  - name: record_comparison
    description: 'The checked arguments of records_match: key, fields, amount, currency and owners.'
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: key, description: The columns that identify a record.}
      - {name: columns, description: The columns to compare; by default all of the target's.}
      - {name: tolerance, description: 'The largest difference to accept as rounding, by column.'}
      - {name: amount, description: 'The money column, in minor units.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: event_time, description: The column that dates a record.}

  - name: evident_amount
    description: The compared column that the bridge adds up when `amount` is not given, if there is one.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: fields, description: The compared columns.}

  - name: comparable_rows
    description: A select of one side's rows under the names that both sides share.
    arguments:
      - {name: side, description: A side.}
      - {name: comparison, description: From record_comparison.}
      - {name: changed_at, description: The column that says when a row last changed.}

  - name: key_in
    description: The key's columns in a feed dataset, or none if it lacks any of them.
    arguments:
      - {name: dataset, description: A feed dataset.}
      - {name: side, description: A side.}
      - {name: comparison, description: From record_comparison.}

  - name: gives_the_key
    description: Whether lineage shows that a side's key is a feed dataset's columns of the same names, unchanged.
    arguments:
      - {name: dataset, description: A feed dataset.}
      - {name: side, description: A side.}
      - {name: comparison, description: From record_comparison.}

  - name: may_mix_records
    description: Whether a row of a model may depend on records of a dataset other than those with its own key.
    arguments:
      - {name: node, description: The model.}
      - {name: dataset, description: A feed dataset behind it.}
      - {name: behind, description: The models between that dataset and the side.}

  - name: first_day_compared
    description: The window's first day as a SQL literal, or none when every record is compared.
    arguments:
      - {name: sides, description: The source and the target.}
      - {name: comparison, description: From record_comparison.}
      - {name: progress, description: From progress_of_both.}
      - {name: window_days, description: How many complete days to compare besides the open period.}
      - {name: changed_at, description: The column that says when a row last changed.}

  - name: is_before
    description: SQL that is true for a time before the window.
    arguments:
      - {name: time, description: 'SQL for a date, timestamp or timestamptz.'}
      - {name: first_day, description: From first_day_compared.}

  - name: window_keys
    description: 'A select of the keys to compare: dated inside the window on either side, or changed inside it.'
    arguments:
      - {name: sides, description: The sides.}
      - {name: comparison, description: From record_comparison.}
      - {name: first_day, description: From first_day_compared.}
      - {name: changed_at, description: The column that says when a row last changed.}

  - name: changed_keys
    description: A select of a side's keys that changed inside the window. A side that cannot tell is a compile error.
    arguments:
      - {name: side, description: A side.}
      - {name: comparison, description: From record_comparison.}
      - {name: first_day, description: From first_day_compared.}
      - {name: changed_at, description: The column that says when a row last changed.}

  - name: delivered_keys
    description: A select of a dataset's keys that have a version pending or delivered inside the window.
    arguments:
      - {name: dataset, description: A feed dataset's source node.}
      - {name: key, description: The columns that identify a record.}
      - {name: first_day, description: From first_day_compared.}

  - name: rows_in_window
    description: A select of a side's rows that are in scope and whose key is in `window_keys` or incomplete.
    arguments:
      - {name: rows, description: What to select from.}
      - {name: comparison, description: From record_comparison.}

  - name: window_notes
    description: A select of the rows that tell the wrapper what the window left uncompared.
    arguments:
      - {name: outputs, description: From record_outputs.}
      - {name: comparison, description: From record_comparison.}
      - {name: first_day, description: From first_day_compared.}

  - name: other_currencies
    description: Fields that compare the currencies of the other money columns.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: compared, description: The key and the compared columns.}
      - {name: amount, description: The bridge's amount.}
      - {name: currency, description: From currencies_of.}
