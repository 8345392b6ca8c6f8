"""The report on a descriptor table."""
