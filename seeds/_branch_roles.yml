seeds:
  - name: branch_roles
    description: Made-up sample. The roles that service each product at each branch.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
