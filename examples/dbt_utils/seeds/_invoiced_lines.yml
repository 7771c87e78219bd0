seeds:
  - name: invoiced_lines
    description: Made-up sample. What the accounts office invoiced for each order line.
    data_tests:
      - crossfoot.unique_business_key:
          name: line_is_invoiced_once
          description: No order line is invoiced twice.
          arguments:
            key: [order_id, line]
      - dbt_utils.unique_combination_of_columns:
          name: dbt_utils_finds_no_repeat
          description: No order line is invoiced twice, by a second method.
          arguments:
            combination_of_columns: [order_id, line]
      - crossfoot.records_match:
          name: invoices_match_orders
          description: Each order line is invoiced for its amount, and nothing else is.
          arguments:
            compare_to: ref('order_lines')
            key: [order_id, line]
            columns: [amount_minor]
      - dbt_utils.equality:
          name: dbt_utils_finds_no_difference
          description: Each order line is invoiced for its amount, by a second method.
          arguments:
            compare_model: ref('order_lines')
            compare_columns: [order_id, line, amount_minor]
          config:
            meta:
              crossfoot: {key: [order_id, line]}
