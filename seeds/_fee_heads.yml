seeds:
  - name: fee_heads
    description: Made-up sample. What fees are booked to. `closed_on` is the first day on which a head takes no receipts.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      column_types: {opened_on: date, closed_on: date}
