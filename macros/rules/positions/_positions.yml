macros:
  - name: published_nodes
    description: The published nodes, each with its `position`.

  - name: position_findings
    description: A select of each model's resolved money, and of the positions that fail.
    arguments:
      - {name: nodes, description: Nodes of `graph`.}

  - name: rows_in_no_total
    description: A select that describes a position's incomplete rows, if it has any.
    arguments:
      - {name: side, description: A side.}
      - {name: position, description: A position.}

  - name: positions_are_gated
    description: Whether the wrapper is running this build.

  - name: check_positions
    description: The on-run-end hook that fails a bare build on a position.
    arguments:
      - {name: results, description: dbt's results.}

  - name: money_columns
    description: What each of a model's numbers is.
    arguments:
      - {name: side, description: A side.}
      - {name: position, description: A position.}

  - name: unlike_conversions
    description: The `names` of a position's sums that are multiplied by rates with none in common, and the `problem` with that.
    arguments:
      - {name: side, description: The published model.}
      - {name: sums, description: The position's sums.}

  - name: currency_of_position
    description: A position's stated currency, as a `code` or a `column`.
    arguments:
      - {name: side, description: A side.}
      - {name: position, description: A position.}

  - name: resolved_position
    description: A position in the model's spelling, with each sum's currency, or its `problem`.
    arguments:
      - {name: side, description: A side.}
      - {name: position, description: A position.}
      - {name: money, description: From money_columns.}

  - name: currency_of_rows
    description: The currency under which a position with no money keeps its counts.
    arguments:
      - {name: side, description: A side.}
      - {name: position, description: A position.}
