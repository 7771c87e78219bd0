macros:
- name: refuse_raw_reads_beside
  description: In a bare build, fail the calling node if it also reads a dataset other than through the macro.

- name: run_query_again
  description: '`run_query` for a second rendering of a node. It notes the query, and repeats no write.'

- name: code_of
  description: SQL without its comments, quoted texts and guarded reads.

- name: reads_raw
  description: Whether SQL reads a dataset's rows outside the marks of a guarded read.

- name: column_readers
  description: The names of macros that take a relation and read none of its rows.

- name: only_passed_to
  description: Whether a node names a dataset only in comments, and as the first argument of these macros.

- name: raw_read_message
  description: The words for an unguarded read, with its fix.
