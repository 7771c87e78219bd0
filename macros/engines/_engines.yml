macros:
- name: derived_table
  description: A subquery that may be given an alias or left without one, on every engine.

- name: as_text
  description: A value as text, with a time written alike on every engine, so that an exception keeps its key.

- name: union_of
  description: One query for the rows of many, however many datasets they come from. The first names the columns.
