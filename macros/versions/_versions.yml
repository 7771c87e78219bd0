macros:
- name: current_version
  description: The current state of each record, to be used after `from` or `join`. It puts the model after the gate.
  arguments:
  - name: relation
    description: A feed's dataset or, with `key` and `version`, any table of versions.
  - name: as_of
    description: A date. The records as they stood after the last delivery of that day, in the feed's zone.
  - name: as_of_delivery
    description: A delivery's id. The records as they stood after it.
  - name: metadata
    description: Add `_version`, `_revision`, `_delivery`, `_delivery_number` and `_as_of`.
  - name: key
    description: For another loader's table, the column or columns that identify a record.
  - name: version
    description: For another loader's table, the column whose highest value is current.
  - name: deleted
    description: For another loader's table, a column or condition that is true of a deletion.

- name: history
  description: Every version of every record, with the metadata columns and `_deleted`.
  arguments:
  - name: relation
    description: A feed's dataset, as `source(...)` gives it.
  - name: reason
    description: Why this model needs history. It is required.

- name: current_rows
  description: The query behind `current_version`, without its dependency on the gate, for use inside generic tests.

- name: highest_version
  description: '`current_version` for a table that another loader fills. Two rows at a key''s highest version are an error.'

- name: delivered_by
  description: A condition for the versions that had been delivered by a date or a delivery.

- name: guarded
  description: A query on a dataset, between the marks that the wrapper's read guard looks for.

- name: feed_datasets
  description: The graph's sources that are datasets of a feed.

- name: mentions
  description: The name by which a relation, or a subquery of it, reads this node, or none.

- name: dataset_of
  description: The feed dataset that a relation is, or none.

- name: required_dataset
  description: '`dataset_of`, with a compile error in place of none.'

- name: nodes_named
  description: The models, seeds, snapshots and sources that a relation's SQL names.

- name: parents_of
  description: The models, seeds, snapshots and sources that a node reads.

- name: with_ancestors
  description: Some nodes and all that they descend from.

- name: upstream_datasets
  description: The feed datasets that a relation is, or descends from.

- name: rows_of
  description: A relation as it is or, if it is a feed's dataset, its current rows.

- name: dataset_columns
  description: A select list of a dataset's declared columns, and optionally its metadata.
