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

unit_tests:
  - name: a_policy_has_a_role_only_where_exactly_one_fits
    model: policy_roles
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
    given:
      - input: source('agency', 'policies')
        rows:
          - {policy_id: one, branch_id: east, product: motor}
          - {policy_id: two, branch_id: east, product: life}
          - {policy_id: none, branch_id: west, product: motor}
      - input: ref('branch_roles')
        rows:
          - {branch_id: east, product: motor, role_id: R1}
          - {branch_id: east, product: life, role_id: R2}
          - {branch_id: east, product: life, role_id: R3}
    expect:
      rows:
        - {policy_id: one, candidates: 1, role_id: R1}
        - {policy_id: two, candidates: 2, role_id: null}
        - {policy_id: none, candidates: 0, role_id: null}

  - name: a_clawback_lowers_its_agents_total
    model: agent_commissions
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
    given:
      - input: source('agency', 'commissions')
        rows:
          - {agent_id: A, amount_minor: 5000}
          - {agent_id: A, amount_minor: -1500}
          - {agent_id: B, amount_minor: 700}
    expect:
      rows:
        - {agent_id: A, commissions: 2, amount_minor: 3500}
        - {agent_id: B, commissions: 1, amount_minor: 700}
