macros:
  - name: listed
    description: A setting as a list, whether it was given as one value, several or none.
    arguments:
      - {name: value, description: The value as given.}

  - name: refuse
    description: Raise a compile error that names the setting, the rule and its file.
    arguments:
      - {name: setting, description: The setting to name in an error.}
      - {name: problem, description: 'What is wrong, and what to write.'}

  - name: required_names
    description: A setting as a list of at least one column name.
    arguments:
      - {name: value, description: The value as given.}
      - {name: setting, description: The setting to name in an error.}

  - name: whole_argument
    description: A setting as a whole number, zero or more.
    arguments:
      - {name: value, description: The value as given.}
      - {name: setting, description: The setting to name in an error.}

  - name: tolerances
    description: The checked tolerances, by column name.
    arguments:
      - {name: tolerance, description: 'The largest difference to accept as rounding, by column.'}
      - {name: numbers, description: The names of the numeric columns that are compared.}

  - name: rule_meta
    description: The current test's `meta.crossfoot`.

  - name: subject_name
    description: 'The quoted name under which a key column is returned: its own, unless a standard column has it.'
    arguments:
      - {name: name, description: A column name.}
