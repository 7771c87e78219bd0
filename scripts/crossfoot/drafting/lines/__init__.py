"""Which of a sample's lines are records, and what each of the others is."""
