macros:
  - name: compare_totals
    description: A select that compares two CTEs of totals in both directions, with a row for each group and measure.
    arguments:
      - {name: source, description: The name of a CTE with one row of the source's totals for each group.}
      - {name: target, description: The name of a CTE with one row of the target's totals for each group.}
      - {name: by, description: The columns to group by.}
      - {name: measures, description: 'Each with `name`, `kind` (count, sum or other), and optionally `tolerance`, `currency` (SQL) and `minor`.'}

  - name: paired_totals
    description: A select with both sides' figures on one row for each group.
    arguments:
      - {name: source, description: The name of a CTE with one row of the source's totals for each group.}
      - {name: target, description: The name of a CTE with one row of the target's totals for each group.}
      - {name: groups, description: The quoted group columns.}
      - {name: measures, description: 'Each with `name`, `kind` (count, sum or other), and optionally `tolerance`, `currency` (SQL) and `minor`.'}

  - name: compared_measure
    description: SQL for one measure's values, deltas and verdict.
    arguments:
      - {name: measure, description: One measure.}
      - {name: number, description: 'Its position, from 1.'}

  - name: time_range_measures
    description: The measures for the earliest and the latest event time.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: event_time, description: The column that dates a record.}

  - name: is_due_on_both
    description: SQL that is true for a row whose day both sides should have by now.
    arguments:
      - {name: side, description: A side.}
      - {name: event_time, description: The column that dates a record.}
      - {name: progress, description: From progress_of_both.}
      - {name: carry_days, description: How many days to wait for a side that has stalled.}
      - {name: ahead_days, description: How far ahead a record may be dated and still be waited for.}

  - name: grain_of
    description: 'The groups to total by: `by`, with text trimmed, and the currency where it varies.'
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: by, description: The columns to group by.}
      - {name: currency, description: From currencies_of.}
      - {name: all_currencies, description: The currencies of every set of sums.}

  - name: grouped_totals
    description: A select of one side's figures for each group.
    arguments:
      - {name: side, description: A side.}
      - {name: grain, description: From grain_of.}
      - {name: measures, description: Each with its `name` and the SQL for this side.}
      - {name: condition, description: SQL that is true for the rows that count.}

  - name: compared_groups
    description: A select that compares `source_totals_<number>` with `target_totals_<number>` and adds each group's date and owner.
    arguments:
      - {name: grain, description: From grain_of.}
      - {name: measures, description: 'Each with `name`, `kind` (count, sum or other), and optionally `tolerance`, `currency` (SQL) and `minor`.'}
      - {name: number, description: Which pair of CTEs to compare.}
      - {name: event_date, description: SQL for a group's date.}

  - name: sum_measure
    description: The measure for a summed column, without its SQL.
    arguments:
      - {name: column, description: From column_of.}
      - {name: currency, description: From currencies_of.}
      - {name: tolerance, description: The largest difference to accept as rounding.}

  - name: sums_by_currency
    description: The summed measures, in one set for each currency.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: sums, description: The columns to add up.}
      - {name: quantities, description: Those of `sums` that are not money.}
      - {name: tolerance, description: The largest difference to accept as rounding.}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}

  - name: compared_sets
    description: A query that totals and compares each set.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: by, description: The columns to group by.}
      - {name: sets, description: From sums_by_currency.}
      - {name: conditions, description: 'For each side, SQL that is true for the rows that count.'}
      - {name: days, description: 'The group for the business date, if any.'}

  - name: periods_among
    description: The groups that order the periods of a balance.
    arguments:
      - {name: grain, description: From grain_of.}
      - {name: period, description: The columns of `by` that order the periods.}

  - name: with_waiting_days
    description: The compared totals, and a row for each day whose records are left out as not yet due.
    arguments:
      - {name: compared, description: From compared_sets.}
      - {name: sides, description: The source and the target.}
      - {name: event_time, description: The column that dates a record.}
      - {name: is_due, description: 'For each side, SQL that is true for the rows that are compared.'}
