sources:
  - name: shop
    description: Made-up sample. A stationer's order system.
    config:
      meta:
        crossfoot_feed: {deliveries: deliveries/shop, timezone: Europe/London}
    tables:
      - name: order_lines
        config:
          meta:
            crossfoot:
              key: [order_id, line]
              controls: []
        columns:
          - {name: order_id, data_type: varchar}
          - {name: line, data_type: integer}
          - {name: product, data_type: varchar}
          - {name: quantity, data_type: integer}
          - name: price_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: price, currency: GBP, units: major}}}
          - name: amount_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: amount, currency: GBP, units: major}}}

models:
  - name: order_lines
    description: One row for each line of each order.
    config:
      meta:
        crossfoot: {publish: true}
    data_tests:
      - dbt_utils.expression_is_true:
          name: line_is_priced_right
          description: Each line's amount is its quantity times its price.
          arguments:
            expression: amount_minor = quantity * price_minor
          config:
            meta:
              crossfoot: {owner: sales_lead, key: [order_id, line]}
    columns:
      - name: quantity
        data_tests:
          - dbt_utils.accepted_range:
              name: quantity_is_usual
              description: No line is for more than 100 items without someone having looked at it.
              arguments: {min_value: 1, max_value: 100}
              config:
                severity: warn
                meta:
                  crossfoot: {owner: sales_lead, key: [order_id, line]}
