macros:
  - name: signed_amount
    description: SQL for a dataset's amount with money in positive and money out negative, from its `signs`.
    arguments:
      - {name: relation, description: 'A feed dataset, as source(...).'}

  - name: signs_of
    description: 'The sign convention for a model: its upstream dataset''s, overridden by what is given.'
    arguments:
      - {name: side, description: A side.}
      - {name: given, description: 'The test''s own settings, none where it has none.'}

  - name: wrong_sign
    description: SQL that is true for a row with the wrong sign for its kind, an unknown kind or no amount.
    arguments:
      - {name: signs, description: A `signs` declaration.}

  - name: kind_is
    description: SQL that is true for a row whose kind moves money this way.
    arguments:
      - {name: signs, description: A `signs` declaration.}
      - {name: direction, description: '`inflows`, `outflows` or `either`.'}
