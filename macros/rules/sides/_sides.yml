macros:
  - name: progress_of_both
    description: The progress of the `source` and of the `target`, or none for a rule with no event time.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: source_complete_through, description: 'The source''s last complete day, as a date or SQL.'}
      - {name: target_complete_through, description: 'The target''s last complete day, as a date or SQL.'}
      - {name: event_time, description: The column that dates a record.}

  - name: progress_of
    description: The last day that a side is complete `through`, that its newest feed has `reached`, and as last `committed`.
    arguments:
      - {name: side, description: A side.}
      - {name: complete_through, description: A date or SQL that overrides what the feeds say.}

  - name: days_from
    description: Run a query and give its one row as dates.
    arguments:
      - {name: query, description: A select of one row.}
      - {name: plus_days, description: Days to add.}

  - name: is_carried
    description: SQL that is true while a record that one side lacks is waited for.
    arguments:
      - {name: date, description: SQL for the record's business date.}
      - {name: holder, description: The progress of the side that has the record.}
      - {name: lacking, description: The progress of the side that lacks it.}
      - {name: carry_days, description: How many days to wait for a side that has stalled.}
      - {name: ahead_days, description: How far ahead a record may be dated and still be waited for.}
      - {name: grace_days, description: How many days later the counterpart may be dated.}

  - name: is_minor_units
    description: Whether a column can be read as whole minor units.
    arguments:
      - {name: column, description: From column_of.}

  - name: amount_of
    description: SQL for a side's money column, checked to be in minor units.
    arguments:
      - {name: side, description: A side.}
      - {name: name, description: A column name.}
      - {name: setting, description: The setting to name in an error.}

  - name: currencies_of
    description: A column's `kind`, SQL for its currency in the `source` and the `target`, and whether that `varies`.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: name, description: A column name.}
      - {name: is_amount, description: Whether an undeclared number is to be taken for money.}
      - {name: source_name, description: 'The source''s column, where it is another.'}

  - name: can_read_columns
    description: Whether the relations that this test reads exist, so that their columns can be looked up.

  - name: not_built
    description: A select that always fails, for a test that is compiled before its models are built.

  - name: side
    description: 'One side of a comparison: its current rows, columns, upstream datasets and scope.'
    arguments:
      - {name: role, description: '`source` or `target`.'}
      - {name: relation, description: 'A ref, source or CTE.'}
      - {name: names, description: 'This side''s own name for a column, by the shared name.'}
      - {name: where, description: SQL that is true for the rows in scope.}

  - name: scope
    description: SQL that is true for a row in scope, or whose scope is unknown.
    arguments:
      - {name: where, description: SQL that is true for the rows in scope.}

  - name: column_of
    description: A side's column, with its `name`, `sql` and `family`. An absent or unfit one is a compile error.
    arguments:
      - {name: side, description: A side.}
      - {name: name, description: A column name.}
      - {name: setting, description: The setting to name in an error.}
      - {name: families, description: The type families that will do; by default any.}

  - name: shared_columns
    description: Columns that both sides have in comparable types, with the SQL for each side.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: names, description: Column names.}
      - {name: setting, description: The setting to name in an error.}
      - {name: families, description: The type families that will do; by default any.}

  - name: shared_key
    description: Shared columns that are fit to identify a record or a group.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: names, description: Column names.}
      - {name: setting, description: The setting to name in an error.}

  - name: time_of
    description: SQL for a side's date or time column, or NULL when none is named.
    arguments:
      - {name: side, description: A side.}
      - {name: name, description: A column name.}
      - {name: setting, description: The setting to name in an error.}

  - name: dates_of
    description: SQL for a time's `calendar` and `business` dates.
    arguments:
      - {name: time, description: 'SQL for a date, timestamp or timestamptz.'}
      - {name: is_declared, description: Whether the rule names this time at all.}

  - name: owners_of
    description: SQL for the rule's `owner_by` column on each side that has it.
    arguments:
      - {name: sides, description: The sides.}

  - name: stated_currency
    description: A rule's `currency` for one side, as a `code` or a `column`.
    arguments:
      - {name: side, description: A side.}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}

  - name: refuse_currency
    description: Refuse an amount whose currency is not known.
    arguments:
      - {name: role, description: '`source` or `target`.'}
      - {name: problem, description: Why the currency is not known.}

  - name: is_in_currency
    description: SQL that is true for a row on which these amounts are in the wanted currency.
    arguments:
      - {name: side, description: A side.}
      - {name: names, description: Column names.}
      - {name: wanted, description: From currencies_of.}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: setting, description: The setting to name in an error.}

  - name: money_of
    description: A column's `kind` (money, quantity or number), and its currency's `code` or `column`, or the `problem`.
    arguments:
      - {name: side, description: A side.}
      - {name: name, description: A column name.}
      - {name: stated, description: The `code` or `column` that a rule or a position gives.}
      - {name: is_amount, description: Whether an undeclared number is to be taken for money.}

  - name: currency_beside
    description: The column that is named as if it held this one's currency.
    arguments:
      - {name: side, description: A side.}
      - {name: column, description: From column_of.}

  - name: traced_column
    description: What lineage says of a side's column.
    arguments:
      - {name: side, description: A side.}
      - {name: column, description: From column_of.}

  - name: traced_currency
    description: The currency of a column that descends from a declared amount.
    arguments:
      - {name: side, description: A side.}
      - {name: column, description: From column_of.}
      - {name: traced, description: From traced_column.}
      - {name: stated, description: The `code` or `column` that a rule or a position gives.}

  - name: scaled_currency
    description: The currency of an amount that may have been converted.
    arguments:
      - {name: side, description: A side.}
      - {name: name, description: The column as a message names it.}
      - {name: traced, description: From traced_column.}
      - {name: stated, description: The `code` or `column` that a rule or a position gives.}

  - name: holds_minor_units
    description: Whether a column that comes from money is still in minor units.
    arguments:
      - {name: column, description: From column_of.}
      - {name: traced, description: From traced_column.}

  - name: currency_sql
    description: SQL for a currency.
    arguments:
      - {name: money, description: From money_of.}

  - name: how_to_declare
    description: The remedy for an unknown currency.

  - name: has_personal_columns
    description: Whether anything in the project declares a column `personal`.

  - name: naming_columns
    description: The columns by which a message may name one of a side's records.
    arguments:
      - {name: side, description: From side.}
