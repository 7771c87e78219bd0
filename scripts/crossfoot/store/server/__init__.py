"""What PostgreSQL and Trino have in common: the ledger is one table, and readers' views choose their rows by it."""
