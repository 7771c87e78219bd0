models:
  - name: crossfoot_control_totals
    description: >
      One row for each pending delivery, control, group and measure, with the sender's figure (`source_value`), the
      figure recomputed from the rows (`target_value`), and a verdict. Groups that agree are here too.

  - name: crossfoot_roll_forward
    description: >
      One row for each pending delivery, dataset, measure and currency. `opening`, plus `delivered`, less `repeated`,
      `replaced` and `deleted`, is `closing`; and what was delivered is `new`, `revised` or `repeated`.

  - name: crossfoot_balances
    description: >
      One row for each pending delivery and account that states a balance, with its `opening` and `closing`, what it
      `added` to the stored lines, and a `verdict` on whether it follows `closing_before`.

  - name: crossfoot_delivery_findings
    description: >
      One row for each thing wrong with a pending delivery, with its code, class and message. Every read of a dataset
      depends on this model, so selecting a mart with its parents runs the gate.
