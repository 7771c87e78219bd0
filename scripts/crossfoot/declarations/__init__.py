"""What a project says in its YAML, checked and typed."""
