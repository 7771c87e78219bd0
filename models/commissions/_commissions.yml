models:
  - name: agent_commissions
    description: One row for each agent, with the commission earned so far.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      meta:
        crossfoot:
          publish: true
          ties:
            - {dataset: agency.commissions, by: [agent_id], count: commissions, sums: [amount_minor]}
    columns:
      - name: agent_id
        data_tests:
          - unique:
              name: each_agent_is_totalled_once
              description: No agent has two commission totals.

  - name: policy_roles
    description: One row for each policy, with the role that services it when exactly one could.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      meta:
        crossfoot:
          publish: true
          ties:
            - {dataset: agency.policies, count: true}
    data_tests:
      - crossfoot.unique_business_key:
          name: each_policy_is_mapped_once
          description: No policy is mapped twice.
          arguments:
            key: [policy_id]
