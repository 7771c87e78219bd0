macros:
  - name: flattened
    description: A query as flat texts, one for each bracket.
    arguments:
      - {name: sql, description: A compiled query.}

  - name: is_query
    description: Whether a bracket holds a query.
    arguments:
      - {name: text, description: A text from flattened.}

  - name: traced_name
    description: A name as the tracer spells it.
    arguments:
      - {name: name, description: A column name.}

  - name: declared_columns
    description: The money and the quantities that a node's YAML declares.
    arguments:
      - {name: node, description: A node of `graph`.}

  - name: settings_of_column
    description: What a column has under `meta.crossfoot`.

  - name: check_column_declaration
    description: Refuse a column's declaration that is not one of the three.
    arguments:
      - {name: node, description: A node of `graph`.}
      - {name: name, description: A column name.}
      - {name: given, description: The column's `meta.crossfoot`.}

  - name: traced_amount
    description: An amount as it is where lineage starts.
    arguments:
      - {name: name, description: A column name.}
      - {name: currency, description: The id of its currency.}
      - {name: declared, description: Its code or its currency column as a message names it.}
      - {name: is_inferred, description: Whether only names say that it is money.}

  - name: currency_names
    description: The columns that may give an undeclared amount's currency, the likeliest first.
    arguments:
      - {name: name, description: A column name.}

  - name: code_in_name
    description: The currency code among the words of a column's name, or nothing.
    arguments:
      - {name: name, description: A column name.}

  - name: with_declarations
    description: Traced `columns`, overruled by the node's own declarations, and what it has `declared`.
    arguments:
      - {name: node, description: A node of `graph`.}
      - {name: traced, description: Traced columns.}
      - {name: declared, description: What was declared.}

  - name: traced_joins
    description: The columns of a from clause.
    arguments:
      - {name: text, description: A text from flattened.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: traced_table
    description: The columns of one table, subquery or CTE, under its alias.
    arguments:
      - {name: parts, description: The parts of one table of a from clause.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: by_reference
    description: Columns by their bare and their qualified names.
    arguments:
      - {name: columns, description: Traced columns.}

  - name: equal_ids
    description: The ids that a condition makes equal to others.
    arguments:
      - {name: condition, description: A where or on clause.}
      - {name: columns, description: From by_reference.}
      - {name: narrowed, description: The columns whose ids may change.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}
      - {name: keeps_unmatched, description: Whether rows that fail the condition stay.}

  - name: with_ids
    description: Columns with some ids replaced.
    arguments:
      - {name: columns, description: Traced columns.}
      - {name: new_ids, description: The new id for an old one.}

  - name: lineage_of
    description: A relation's traced `columns` by name, and what is `declared` behind it.
    arguments:
      - {name: relation, description: 'A ref, source or CTE.'}

  - name: traced_sql
    description: The traced `columns` of a query, and what is `declared` behind it.
    arguments:
      - {name: sql, description: A compiled query.}
      - {name: parents, description: The nodes that the SQL may read.}
      - {name: traced, description: What has been traced so far.}

  - name: inherited_declarations
    description: What these nodes and their ancestors declare.
    arguments:
      - {name: parents, description: The nodes that the SQL may read.}
      - {name: traced, description: What has been traced so far.}

  - name: traced_node
    description: A node's traced `columns`, and what it and its ancestors declare.
    arguments:
      - {name: node, description: A node of `graph`.}
      - {name: traced, description: What has been traced so far.}

  - name: undeclared_columns
    description: A node's columns, with nothing known of them but which columns of datasets they copy.
    arguments:
      - {name: node, description: A node of `graph`.}
      - {name: followed, description: 'Its traced columns, by name.'}

  - name: model_sql
    description: A model's compiled query, with the ephemeral models that it reads.
    arguments:
      - {name: node, description: A node of `graph`.}

  - name: parent_relation
    description: What stands in for `ref` while another model is rendered.
    arguments:
      - {name: first, description: 'A model, or its package.'}
      - {name: second, description: 'The model, after a package.'}
      - {name: version, description: The model's version.}
      - {name: v, description: The same as `version`.}

  - name: table_name
    description: The name by which SQL reads a node.
    arguments:
      - {name: node, description: A node of `graph`.}

  - name: relation_of
    description: A node's relation.
    arguments:
      - {name: node, description: A node of `graph`.}

  - name: standalone
    description: Rows that can be queried before dbt has pasted ephemeral models in.
    arguments:
      - {name: rows, description: SQL for a from clause.}

  - name: with_ephemeral
    description: A select of these rows, with a CTE for each of the nodes that is ephemeral.
    arguments:
      - {name: nodes, description: Nodes of `graph`.}
      - {name: rows, description: SQL for a from clause.}

  - name: is_built
    description: Whether a node can be read.
    arguments:
      - {name: node, description: A node of `graph`.}

  - name: traced_query
    description: The columns of a query, with its CTEs and unions.
    arguments:
      - {name: text, description: A text from flattened.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: renamed_in_order
    description: Columns under the names of a column list.
    arguments:
      - {name: columns, description: Traced columns.}
      - {name: names, description: 'A column list, as text.'}

  - name: traced_select
    description: The columns of one select.
    arguments:
      - {name: text, description: A text from flattened.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: traced_item
    description: One named column of a select.
    arguments:
      - {name: item, description: One item of a select list.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: with_subtotals
    description: A select's columns, with amounts that a rollup adds across currencies marked as mixed.
    arguments:
      - {name: outputs, description: The columns of a select.}
      - {name: groups, description: Its group by clause.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: with_conversions
    description: A select's columns, with each converted amount in the currency that the select gives it.
    arguments:
      - {name: outputs, description: The columns of a select.}
      - {name: written, description: Those that no star stands for.}
      - {name: inputs, description: The columns of the from clause.}

  - name: is_new_currency
    description: Whether a column may name what an amount was converted to.
    arguments:
      - {name: label, description: A traced column.}
      - {name: amount, description: A traced amount.}
      - {name: inputs, description: The columns of the from clause.}

  - name: as_stored
    description: Traced columns, as they hold for rows that earlier runs stored.
    arguments:
      - {name: node, description: A node of `graph`.}
      - {name: columns, description: Traced columns.}

  - name: scope_where
    description: A scope in which the currencies that a condition fixes are constants.
    arguments:
      - {name: condition, description: A filter or a when clause.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: traced_case
    description: What a CASE gives.
    arguments:
      - {name: text, description: A text from flattened.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: traced_sum
    description: What a sum or a difference holds.
    arguments:
      - {name: values, description: Traced values.}

  - name: not_understood
    description: What an unknown operation gives.
    arguments:
      - {name: values, description: Traced values.}
      - {name: otherwise, description: Its kind if no money goes into it.}

  - name: constant_code
    description: The code that an id stands for, if it is a constant.
    arguments:
      - {name: id, description: The id of a value.}

  - name: traced_star
    description: The columns that a star stands for.
    arguments:
      - {name: table, description: 'The alias before the star, if any.'}
      - {name: options, description: What follows the star.}
      - {name: inputs, description: The columns of the from clause.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: traced_union
    description: The columns of a union of two queries.
    arguments:
      - {name: first, description: The first of the two.}
      - {name: second, description: The second of the two.}
      - {name: by_name, description: Whether columns are paired by name.}

  - name: union_of_copies
    description: The columns of datasets that a column of a union copies.
    arguments:
      - {name: left, description: The column in one branch.}
      - {name: right, description: The column in the other.}

  - name: traced_value
    description: What an expression holds.
    arguments:
      - {name: text, description: A text from flattened.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: traced_values
    description: What each expression holds.
    arguments:
      - {name: texts, description: Texts from flattened.}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: traced_call
    description: What a function or a CASE gives.
    arguments:
      - {name: name, description: The function.}
      - {name: text, description: A text from flattened.}
      - {name: window, description: 'What follows `over`, if anything.'}
      - {name: scope, description: 'The `texts`, `parents`, `steps` and `columns` in sight.'}

  - name: traced_product
    description: What a product or quotient holds.
    arguments:
      - {name: values, description: Traced values.}
      - {name: operators, description: The operator before each value.}

  - name: combined
    description: What a choice among several values holds.
    arguments:
      - {name: values, description: Traced values.}

  - name: either_id
    description: The id of a value that is one of several.
    arguments:
      - {name: ids, description: Ids of values.}

  - name: from_other_rows
    description: A value that no column of this row describes.
    arguments:
      - {name: value, description: A traced value.}

  - name: traced_match
    description: The lineage of a model that `match` builds.
