"""`erase` is a run that takes no delivery. It builds on copies of what is stored, without a record's personal values.

If it commits, the copies take the originals' places. If not, nothing has changed.
"""
