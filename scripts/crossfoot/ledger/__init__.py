"""The append-only, hash-chained record of runs, commits, exceptions and sign-offs.

Each subject's file has its kinds of line and the questions that can be asked of them. `ledger.py` reads and appends.
"""
