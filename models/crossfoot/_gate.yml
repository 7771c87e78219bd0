models:
  - name: crossfoot_control_totals
    description: >
      One row for each pending delivery, control, group and measure, with the sender's figure (`source_value`), the
      figure recomputed from the rows (`target_value`), and a verdict. Groups that agree are here too.

  - name: crossfoot_delivery_findings
    description: >
      One row for each thing wrong with a pending delivery, with its code, class and message. Every read of a dataset
      depends on this model, so selecting a mart with its parents runs the gate.
