macros:
- name: derived_table
  description: A subquery that may be given an alias or left without one, on every engine.

- name: text_literal
  description: A value as a SQL string literal, or NULL.

- name: as_text
  description: A value as text, with a time written alike on every engine, so that an exception keeps its key.
