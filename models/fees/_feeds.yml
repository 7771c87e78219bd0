sources:
  - name: gateway
    description: Made-up sample. A payment gateway's settlement report, sent after midnight.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      meta:
        crossfoot_feed: {deliveries: deliveries/gateway, timezone: Asia/Kolkata, owner: feed_operator, domain: fees}
    tables:
      - name: transactions
        description: Payments and refunds, each with the batch that settles it.
        config:
          meta:
            crossfoot:
              key: [entity_id]
              event_time: created_at
              signs: {kind: kind, amount: amount_minor, written: unsigned, inflows: [payment], outflows: [refund, chargeback]}
              controls:
                - {resource: settlement_summary, by: [settlement_id], count: transactions, sums: [amount_minor]}
        columns:
          - {name: entity_id, data_type: varchar}
          - name: kind
            data_type: varchar
            config: {meta: {crossfoot: {header: transaction_entity}}}
          - name: campus
            data_type: varchar
            config: {meta: {crossfoot: {header: payment_notes}}}
          - name: created_at
            data_type: timestamptz
            config: {meta: {crossfoot: {header: entity_created_at, format: "%d/%m/%Y %H:%M:%S"}}}
          - {name: currency, data_type: varchar}
          - name: amount_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: amount, currency_column: currency, units: major}}}
          - name: fee_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: fee (exclusive tax), currency_column: currency, units: major}}}
          - name: tax_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: tax, currency_column: currency, units: major}}}
          - {name: settlement_id, data_type: varchar}
          - name: settled_at
            data_type: timestamptz
            config: {meta: {crossfoot: {format: "%d/%m/%Y %H:%M:%S"}}}
          - {name: settlement_utr, data_type: varchar}

  - name: bank
    description: Made-up sample. The statement of the school's collection account, sent after midnight.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      meta:
        crossfoot_feed: {deliveries: deliveries/bank, timezone: Asia/Kolkata, owner: feed_operator, domain: fees}
    tables:
      - name: statement_lines
        description: Credits and debits.
        config:
          meta:
            crossfoot:
              key: [line_id]
              event_time: value_date
              signs: {kind: category, amount: amount_minor, inflows: [gateway, cash], outflows: [charge]}
              controls:
                - {resource: statement_summary, count: lines, sums: [amount_minor]}
        columns:
          - {name: line_id, data_type: varchar}
          - {name: value_date, data_type: date}
          - {name: category, data_type: varchar}
          - {name: reference, data_type: varchar}
          - name: amount_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: amount, currency: INR, units: major}}}
        data_tests:
          - crossfoot.settlements_match:
              name: bank_settles_gateway
              description: The bank credits each gateway batch once, less fees and tax, within three days.
              arguments:
                compare_to: ref('gateway_transactions')
                key: [line_id]
                batch: [settlement_id]
                amount: amount_minor
                less: [fee_minor, tax_minor]
                reference: reference
                event_time: value_date
                source_names: {reference: settlement_utr, value_date: settled_at}
                target_where: category = 'gateway'
              config:
                meta:
                  crossfoot: {domain: fees, owner: finance_lead, version: 1, agreed_by: finance_lead}

      - name: balances
        description: The account's opening and closing balance for each day.
        config:
          meta:
            crossfoot:
              key: [value_date]
              controls: []
        columns:
          - {name: value_date, data_type: date}
          - name: opening_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: opening, currency: INR, units: major}}}
          - name: closing_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: closing, currency: INR, units: major}}}
        data_tests:
          - crossfoot.balance_rolls_forward:
              name: bank_balance_rolls_forward
              description: Each day's opening balance and statement lines add up to its closing balance.
              arguments:
                compare_to: source('bank', 'statement_lines')
                by: [value_date]
                opening: opening_minor
                plus: [amount_minor]
                closing: closing_minor
              config:
                meta:
                  crossfoot: {domain: fees, owner: finance_lead, version: 1, agreed_by: finance_lead}

  - name: fee_ledger
    description: Made-up sample. The school's own fee ledger, extracted page by page at the cut-off.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      meta:
        crossfoot_feed: {deliveries: deliveries/fee_ledger, timezone: Asia/Kolkata, owner: feed_operator, domain: fees}
    tables:
      - name: entries
        description: Receipts and refunds. The extract has no totals, so only the gateway can show that a page was lost.
        config:
          meta:
            crossfoot:
              key: [entry_id]
              event_time: paid_at
              signs: {kind: kind, amount: amount_minor, inflows: [receipt], outflows: [refund, chargeback, write_off]}
              controls: []
        columns:
          - {name: entry_id, data_type: varchar}
          - {name: kind, data_type: varchar}
          - {name: gateway_id, data_type: varchar}
          - {name: campus, data_type: varchar}
          - {name: fee_head, data_type: varchar}
          - {name: method, data_type: varchar}
          - {name: paid_at, data_type: timestamptz}
          - name: amount_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: amount, currency: INR, units: major}}}
        data_tests:
          - crossfoot.totals_match:
              name: campus_totals_match_gateway
              description: For each campus and day, the ledger's online receipts less refunds equal the gateway's.
              arguments:
                compare_to: ref('gateway_transactions')
                by: [campus]
                by_day: true
                sums: [amount_minor]
                event_time: paid_at
                time_range: false
                source_names: {paid_at: created_at}
                target_where: method <> 'cash' and kind <> 'write_off'
              config:
                meta:
                  crossfoot: {domain: fees, owner: campus_accountant, owner_by: campus, version: 1, agreed_by: finance_lead}
