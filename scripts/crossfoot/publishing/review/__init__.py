"""`check`: what a run would do, and what a change would do to the rules and the figures."""
