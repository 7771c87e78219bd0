"""Matches between two sides, what people decide of them, and the statement that they give."""
