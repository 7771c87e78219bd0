snapshots:
  - name: branch_roles_history
    description: Each role as it stood over time. It advances only when a run publishes.
    relation: ref('branch_roles')
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
      unique_key: role_id
      strategy: check
      check_cols: all
      hard_deletes: invalidate
