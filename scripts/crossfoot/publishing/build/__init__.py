"""One `dbt build` in private scratch space, and the verdict on it."""
