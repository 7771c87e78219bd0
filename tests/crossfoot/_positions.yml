data_tests:
  - name: crossfoot_positions_are_whole
    description: >
      Each sum of each position has one known currency or is not money, and every row has its date, amounts and currency.
      Under a bare `dbt build` the package's on-run-end hook makes this check, once the models are built.
