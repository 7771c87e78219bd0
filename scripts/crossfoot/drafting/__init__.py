"""Drafting a declaration and its models from a sample file. Every guess is marked, and the reader judges it."""
