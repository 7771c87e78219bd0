macros:
  - name: bridge_columns
    description: The names of a bridge row's columns, in order.
    arguments:
      - {name: leading, description: 'The key and value columns, which come first.'}
      - {name: has_owner, description: Whether there is an `_owner_by` column.}

  - name: bridge_select
    description: The select list of one branch of a bridge.
    arguments:
      - {name: columns, description: From bridge_columns.}
      - {name: values, description: SQL by column name; the other columns are NULL.}

  - name: bridge_leg
    description: SQL for the four columns of one side's leg, by column name.
    arguments:
      - {name: role, description: '`source` or `target`.'}
      - {name: condition, description: SQL that is true for the rows that count.}
      - {name: day, description: SQL for the calendar date.}
      - {name: currency, description: SQL for the currency.}
      - {name: count, description: SQL for the count.}
      - {name: amount, description: SQL for the amount.}

  - name: record_leg
    description: The leg of one record, from the `_source_` or `_target_` columns of a finding.
    arguments:
      - {name: role, description: '`source` or `target`.'}
      - {name: condition, description: SQL that is true for the rows that count.}

  - name: bridge_totals
    description: A select of one side's `total` and `out_of_scope` rows, by day and currency.
    arguments:
      - {name: columns, description: From bridge_columns.}
      - {name: role, description: '`source` or `target`.'}
      - {name: records, description: 'A select with `_day`, `_currency`, `_amount` and `_in_scope`.'}

  - name: bridge_to_business_day
    description: For each day, the target's records that the cut-off moves out of it and into it.
    arguments:
      - {name: columns, description: From bridge_columns.}
      - {name: records, description: 'A query with _day, _date, _currency and _amount.'}

  - name: record_example
    description: SQL for a text that names a record of a side.
    arguments:
      - {name: side, description: From side.}
      - {name: key, description: The names of the rule's key.}
