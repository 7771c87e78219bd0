macros:
  - name: column_types
    description: The engine's type for each column of some rows, by name.
    arguments:
      - {name: rows, description: What to select from.}

  - name: default__column_types
    description: column_types by default, with the same arguments.

  - name: trino__column_types
    description: column_types on Trino, with the same arguments.

  - name: type_family
    description: 'What an engine''s type is for comparing: text, integer, decimal, float, timestamp and so on.'
    arguments:
      - {name: type, description: The engine's name for a type.}

  - name: inlined
    description: The hint that makes a CTE be read afresh at each use, not copied.

  - name: default__inlined
    description: inlined by default, with the same arguments.

  - name: trino__inlined
    description: inlined on Trino, with the same arguments.

  - name: widened
    description: SQL for a number in a type that a sum or difference of bigints cannot overflow.
    arguments:
      - {name: number, description: SQL for a number.}

  - name: exact_sum
    description: SQL for a sum that neither overflows nor becomes a float.
    arguments:
      - {name: number, description: SQL for a number.}

  - name: default__exact_sum
    description: exact_sum by default, with the same arguments.

  - name: trino__exact_sum
    description: exact_sum on Trino, with the same arguments.

  - name: sum_or_unknown
    description: SQL for an exact sum that is 0 over no rows, and NULL if any row's value is.
    arguments:
      - {name: number, description: SQL for a number.}

  - name: whole_number
    description: SQL for a number as a bigint, or NULL where that would change it.
    arguments:
      - {name: number, description: SQL for a number.}

  - name: quoted_name
    description: A column name, quoted.
    arguments:
      - {name: name, description: A column name.}

  - name: quoted_names
    description: Column names, each quoted.
    arguments:
      - {name: names, description: Column names.}

  - name: quoted_text
    description: A value as a SQL text literal.
    arguments:
      - {name: value, description: The value as given.}

  - name: type_name
    description: SQL for the name of an expression's type, in lower case.
    arguments:
      - {name: expression, description: Any SQL expression.}

  - name: default__type_name
    description: type_name by default, with the same arguments.

  - name: postgres__type_name
    description: type_name on PostgreSQL, with the same arguments.

  - name: in_zone
    description: SQL for a timestamptz as a timestamp on a zone's clock.
    arguments:
      - {name: time, description: 'SQL for a date, timestamp or timestamptz.'}
      - {name: zone, description: 'A zone''s name, as a SQL literal.'}

  - name: default__in_zone
    description: in_zone by default, with the same arguments.

  - name: trino__in_zone
    description: in_zone on Trino, with the same arguments.

  - name: date_literal
    description: A date as a SQL literal.
    arguments:
      - {name: day, description: A Python date.}
      - {name: plus_days, description: Days to add.}

  - name: md5_of
    description: SQL for a text's MD5, in lower-case hexadecimal.

  - name: hash_number
    description: SQL for a text's hash as a bigint.

  - name: as_hex
    description: SQL for a hash as 15 hexadecimal digits.

  - name: any_bits
    description: SQL for the aggregate that joins bits with `or`.

  - name: common_bits
    description: SQL for the bits that two numbers share.

  - name: is_like
    description: SQL for whether a text holds a pattern.

  - name: replace_all
    description: SQL for a text with every occurrence of a pattern replaced.

  - name: first_match
    description: SQL for the first group of a pattern in a text.

  - name: each_match
    description: A query with a row for each occurrence of a pattern in a text.

  - name: day_number
    description: SQL for the days since 1 January 1900.
