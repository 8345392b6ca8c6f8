"""The steps of the analysis of choices."""
