data_tests:
  - name: crossfoot_deliveries_reconcile
    description: Every pending delivery arrived as it was sent, and passes the checks that its declaration implies.

  - name: crossfoot_reads_are_guarded
    description: No model, snapshot or singular test names a feed's dataset without `current_version` or `history`.
