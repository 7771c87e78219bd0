"""What the rules find, kept as exceptions with an owner."""
