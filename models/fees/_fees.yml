models:
  - name: gateway_transactions
    description: One row for each gateway transaction, with money in positive and money out negative.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"

  - name: gateway_payments
    description: One row for each payment that the gateway took.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"

  - name: fee_collections
    description: One row for each receipt in the fee ledger, dated by business day.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      meta:
        crossfoot:
          publish: true
          position: {domain: fees, date: paid_on, by: [campus], sums: [amount_minor], currency: INR}
          ties:
            - {dataset: fee_ledger.entries, where: kind = 'receipt', by: [campus], count: true, sums: [amount_minor]}
    data_tests:
      - crossfoot.records_match:
          name: ledger_matches_gateway
          description: Every gateway payment is in the ledger once, for the same amount and campus, and no other online receipt is.
          arguments:
            compare_to: ref('gateway_payments')
            key: [payment_id]
            columns: [amount_minor, campus]
            event_time: paid_at
            target_where: method <> 'cash'
          config:
            meta:
              crossfoot: {domain: fees, owner: campus_accountant, owner_by: campus, version: 1, agreed_by: finance_lead}

      - crossfoot.reference_is_open:
          name: fee_head_is_open
          description: Every receipt is booked to a fee head that was open on the day.
          arguments:
            compare_to: ref('fee_heads')
            by: [fee_head]
            key: [receipt_id]
            event_time: paid_at
            opened_on: opened_on
            closed_on: closed_on
            amount: amount_minor
          config:
            severity: warn
            meta:
              crossfoot: {domain: fees, owner: campus_accountant, owner_by: campus, version: 1, agreed_by: finance_lead}

unit_tests:
  - name: a_receipt_from_the_cut_off_on_is_of_the_next_business_day
    model: fee_collections
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
    given:
      - input: source('fee_ledger', 'entries')
        rows:
          - {entry_id: before, kind: receipt, paid_at: "2026-09-14 23:44:59+05:30"}
          - {entry_id: at, kind: receipt, paid_at: "2026-09-14 23:45:00+05:30"}
          - {entry_id: refunded, kind: refund, paid_at: "2026-09-14 10:00:00+05:30"}
    expect:
      rows:
        - {receipt_id: before, paid_on: "2026-09-14"}
        - {receipt_id: at, paid_on: "2026-09-15"}
