macros:
  - name: settlement_candidates
    description: A select that pairs each batch in `items` with every credit that could settle it.
    arguments:
      - {name: terms, description: From settlement_terms.}
      - {name: within_days, description: How many days after its batch a credit may come.}

  - name: settlement_findings
    description: A select of `candidates` with a kind, in which each batch and each credit appears once.
    arguments:
      - {name: terms, description: From settlement_terms.}
      - {name: progress, description: From progress_of_both.}
      - {name: within_days, description: How many days after its batch a credit may come.}
      - {name: carry_days, description: How many days to wait for a side that has stalled.}
      - {name: ahead_days, description: How far ahead a record may be dated and still be waited for.}
      - {name: tolerance, description: The largest difference to accept as rounding.}

  - name: settlement_contests
    description: A select of the `findings` that do not agree, with a `_contest` that rivals for one pairing share.
    arguments:
      - {name: within_days, description: How many days after its batch a credit may come.}

  - name: settlement_records
    description: SQL for a digest of the batch and of the credit on a row of `findings`.
    arguments:
      - {name: terms, description: From settlement_terms.}

  - name: settlement_outputs
    description: The `columns` that settlements_match returns, and the SQL for each on a row of `findings`.
    arguments:
      - {name: terms, description: From settlement_terms.}

  - name: settlement_detail
    description: SQL for a short sentence about a batch or a credit.

  - name: settlement_terms
    description: The checked arguments of settlements_match, as SQL for each side.
    arguments:
      - {name: source, description: The source side.}
      - {name: target, description: The target side.}
      - {name: key, description: The columns that identify a record.}
      - {name: batch, description: The source's columns that identify a batch.}
      - {name: amount, description: 'The money column, in minor units.'}
      - {name: less, description: 'The source''s columns to subtract, such as fees and tax.'}
      - {name: reference, description: The column that both sides quote.}
      - {name: event_time, description: The column that dates a record.}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}

  - name: settlement_lines
    description: A select of one side's rows under the names that both sides share.
    arguments:
      - {name: side, description: A side.}
      - {name: terms, description: From settlement_terms.}

  - name: settlement_ids
    description: The internal names of the columns that identify a batch or a credit.
    arguments:
      - {name: role, description: '`source` or `target`.'}
      - {name: terms, description: From settlement_terms.}

  - name: settlement_batches
    description: A select of one row for each batch, with its net amount.
    arguments:
      - {name: lines, description: From settlement_lines.}
      - {name: terms, description: From settlement_terms.}

  - name: settlement_items
    description: A select of the batches and credits in scope, each with what it may be matched by.
    arguments:
      - {name: terms, description: From settlement_terms.}
