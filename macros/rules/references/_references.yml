macros:
  - name: faulty_records
    description: The select list of a rule that returns faulty rows of one model.
    arguments:
      - {name: side, description: A side.}
      - {name: key, description: The columns that identify a record.}
      - {name: shown, description: SQL for the faulty value.}
      - {name: amount, description: 'The money column, in minor units.'}
      - {name: currency, description: 'A currency column or code, or one for each of `source` and `target`.'}
      - {name: event_time, description: The column that dates a record.}

  - name: reference_text
    description: SQL for the values of some of the target's columns, as text.
    arguments:
      - {name: by, description: From shared_key.}

  - name: refers_to_parent
    description: SQL that is true when a row of `children` refers to a row of `parents`.
    arguments:
      - {name: by, description: From shared_key.}
