seeds:
  - name: crossfoot_roles
    description: Who holds which role in each domain, and who may prepare and sign. These people are made up.
    config:
      enabled: "{{ project_name == 'crossfoot' }}"
