"""A user's dbt project: finding it, running dbt on it, and starting a new one."""
