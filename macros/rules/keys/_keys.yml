macros:
  - name: repeated_keys
    description: A select of the key columns and `_copies`, for each key that is held more than once.
    arguments:
      - {name: relation, description: 'A ref, source or CTE.'}
      - {name: key, description: The columns that identify a record.}
      - {name: extra_aggregates, description: 'More aggregates over a key''s copies, as SQL.'}

  - name: same_key
    description: SQL that is true when two rows have the same key.
    arguments:
      - {name: columns, description: The key's columns.}
      - {name: left, description: One row's alias.}
      - {name: right, description: The other row's alias.}
