"""The totals that people sign, their sign-offs, and what moves them afterwards."""
