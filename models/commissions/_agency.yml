sources:
  - name: agency
    description: Made-up sample. An insurance agency's system, which sends what changed each night.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      meta:
        crossfoot_feed:
          deliveries: deliveries/agency
          timezone: Asia/Kolkata
          owner: feed_operator
          domain: commissions
    tables:
      - name: policies
        description: Every version of every policy.
        config:
          meta:
            crossfoot:
              key: [policy_id]
              version: version
              controls:
                - {resource: policy_controls, count: policies}
        columns:
          - {name: policy_id, data_type: varchar}
          - {name: version, data_type: integer}
          - {name: product, data_type: varchar}
          - {name: branch_id, data_type: varchar}
          - {name: status, data_type: varchar}

      - name: commissions
        description: Every version of every commission.
        config:
          meta:
            crossfoot:
              key: [commission_id]
              version: version
              event_time: earned_on
              controls:
                - resource: commission_controls
                  by: [agent_id]
                  count: row_count
                  sums: [amount_minor]
                - resource: commission_position
                  by: [agent_id]
                  count: row_count
                  sums: [amount_minor]
                  scope: position
        columns:
          - {name: commission_id, data_type: varchar}
          - {name: version, data_type: integer}
          - {name: policy_id, data_type: varchar}
          - {name: agent_id, data_type: varchar}
          - {name: earned_on, data_type: date}
          - name: amount_minor
            data_type: bigint
            config: {meta: {crossfoot: {header: amount, currency: INR, units: major}}}
