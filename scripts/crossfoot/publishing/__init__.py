"""The wrapper. A run reads from top to bottom in `run.py`, then `attempt.py`, then `release.py`.

`review/` is `check`. It and `replay.py` make the same attempt, and commit nothing. `verify.py` reads what is stored.
"""
