macros:
  - name: test_balance_rolls_forward
    description: The opening balance and the movements add up to the closing balance.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: opening, description: The opening balance column.}
      - {name: closing, description: The closing balance column.}
      - {name: by, description: The columns to group by.}
      - {name: plus, description: The movement columns to add.}
      - {name: less, description: The movement columns to subtract.}
      - {name: compare_to, description: The movements; by default they are columns of the tested model.}
      - {name: source_names, description: 'The source''s name for a column, by the target''s name.'}
      - {name: source_where, description: SQL that is true for the source's rows in scope.}
      - {name: tolerance, description: 'The largest difference to accept as rounding, by column.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: period, description: The columns of `by` that order the periods.}

  - name: test_control_totals
    description: The rows add up to the sender's own totals, and every total has its rows.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: compare_to, description: 'The control, as a ref or source.'}
      - {name: by, description: The columns to group by.}
      - {name: count, description: The control's column that counts rows.}
      - {name: sums, description: The columns to add up.}
      - {name: source_names, description: 'The source''s name for a column, by the target''s name.'}
      - {name: source_where, description: SQL that is true for the source's rows in scope.}
      - {name: target_where, description: SQL that is true for the target's rows in scope.}
      - {name: lines, description: '`single`, or `summed` where the control is finer than `by`.'}
      - {name: tolerance, description: 'The largest difference to accept as rounding, by column.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: quantities, description: Those of `sums` that are not money.}

  - name: test_parent_exists
    description: Each row refers to a row of `compare_to`.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: compare_to, description: 'What is referred to, as a ref or source.'}
      - {name: by, description: The columns that refer to `compare_to`.}
      - {name: key, description: The columns that identify a record.}
      - {name: source_names, description: 'The source''s name for a column, by the target''s name.'}
      - {name: source_where, description: SQL that is true for the source's rows in scope.}
      - {name: target_where, description: SQL that is true for the target's rows in scope.}
      - {name: amount, description: 'The money column, in minor units.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: event_time, description: The column that dates a record.}

  - name: test_records_match
    description: Each record is on both sides once with the same values. Every difference is explained in a bridge.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: compare_to, description: 'The source of truth, as a ref or source.'}
      - {name: key, description: The columns that identify a record.}
      - {name: columns, description: The columns to compare; by default all of the target's.}
      - {name: source_names, description: 'The source''s name for a column, by the target''s name.'}
      - {name: source_where, description: SQL that is true for the source's rows in scope.}
      - {name: target_where, description: SQL that is true for the target's rows in scope.}
      - {name: tolerance, description: 'The largest difference to accept as rounding, by column.'}
      - {name: amount, description: 'The money column, in minor units.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: event_time, description: The column that dates a record.}
      - {name: carry_days, description: How many days to wait for a side that has stalled.}
      - {name: source_complete_through, description: 'The source''s last complete day, as a date or SQL.'}
      - {name: target_complete_through, description: 'The target''s last complete day, as a date or SQL.'}
      - {name: window_days, description: How many complete days to compare besides the open period.}
      - {name: changed_at, description: The column that says when a row last changed.}
      - {name: ahead_days, description: How far ahead a record may be dated and still be waited for.}

  - name: test_reference_is_open
    description: Each row refers to a row of `compare_to` that was open on its business date.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: compare_to, description: 'What is referred to, as a ref or source.'}
      - {name: by, description: The columns that refer to `compare_to`.}
      - {name: key, description: The columns that identify a record.}
      - {name: event_time, description: The column that dates a record.}
      - {name: opened_on, description: The reference's column with its first open day.}
      - {name: closed_on, description: The reference's column with its first closed day.}
      - {name: source_names, description: 'The source''s name for a column, by the target''s name.'}
      - {name: target_where, description: SQL that is true for the target's rows in scope.}
      - {name: amount, description: 'The money column, in minor units.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}

  - name: test_row_count_within
    description: The number of rows lies in an agreed band.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: min, description: The fewest rows.}
      - {name: max, description: The most rows.}
      - {name: compare_to, description: 'The source of truth, as a ref or source.'}
      - {name: percent, description: How far the count may be from that of `compare_to`.}
      - {name: source_where, description: SQL that is true for the source's rows in scope.}
      - {name: target_where, description: SQL that is true for the target's rows in scope.}

  - name: test_settlements_match
    description: Each batch of source lines is settled by exactly one credit, for its net amount.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: compare_to, description: 'The source of truth, as a ref or source.'}
      - {name: key, description: The columns that identify a credit.}
      - {name: batch, description: The source's columns that identify a batch.}
      - {name: amount, description: 'The money column, in minor units.'}
      - {name: event_time, description: The column that dates a record.}
      - {name: less, description: 'The source''s columns to subtract, such as fees and tax.'}
      - {name: reference, description: The column that both sides quote.}
      - {name: within_days, description: How many days after its batch a credit may come.}
      - {name: source_names, description: 'The source''s name for a column, by the target''s name.'}
      - {name: source_where, description: SQL that is true for the source's rows in scope.}
      - {name: target_where, description: SQL that is true for the target's rows in scope.}
      - {name: tolerance, description: 'The largest difference to accept as rounding, by column.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: carry_days, description: How many days to wait for a side that has stalled.}
      - {name: source_complete_through, description: 'The source''s last complete day, as a date or SQL.'}
      - {name: target_complete_through, description: 'The target''s last complete day, as a date or SQL.'}
      - {name: ahead_days, description: How far ahead a record may be dated and still be waited for.}

  - name: test_signs_hold
    description: Each amount has the sign of its kind, and each kind is known.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: key, description: The columns that identify a record.}
      - {name: kind, description: The column that says what a row is.}
      - {name: amount, description: 'The money column, in minor units.'}
      - {name: inflows, description: The kinds that bring money in.}
      - {name: outflows, description: The kinds that take money out.}
      - {name: either, description: The kinds that may do both.}
      - {name: written, description: '`signed`, `unsigned` or `inverted`.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: event_time, description: The column that dates a record.}

  - name: test_totals_match
    description: Counts, sums, distinct keys and the range of event times agree between two relations in every group.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: compare_to, description: 'The source of truth, as a ref or source.'}
      - {name: by, description: The columns to group by.}
      - {name: sums, description: The columns to add up.}
      - {name: count, description: Whether to compare row counts.}
      - {name: key, description: The columns whose distinct values are counted.}
      - {name: source_names, description: 'The source''s name for a column, by the target''s name.'}
      - {name: source_where, description: SQL that is true for the source's rows in scope.}
      - {name: target_where, description: SQL that is true for the target's rows in scope.}
      - {name: tolerance, description: 'The largest difference to accept as rounding, by column.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: event_time, description: The column that dates a record.}
      - {name: by_day, description: Whether to group by business date too.}
      - {name: time_range, description: Whether to compare the earliest and latest event time.}
      - {name: carry_days, description: How many days to wait for a side that has stalled.}
      - {name: source_complete_through, description: 'The source''s last complete day, as a date or SQL.'}
      - {name: target_complete_through, description: 'The target''s last complete day, as a date or SQL.'}
      - {name: quantities, description: Those of `sums` that are not money.}
      - {name: ahead_days, description: How far ahead a record may be dated and still be waited for.}

  - name: test_unique_business_key
    description: Each key is complete and held once.
    arguments:
      - {name: model, description: 'The tested model, which is the target.'}
      - {name: key, description: The columns that identify a record.}
      - {name: optional, description: Key parts that may be empty.}
      - {name: column_name, description: 'The key, when the test is declared on a column.'}
