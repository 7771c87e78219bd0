"""The append-only, hash-chained record of runs, commits, exceptions and sign-offs."""
