"""`check`: publish's verdict with nothing committed, and what a change would do to the rules and the figures."""
