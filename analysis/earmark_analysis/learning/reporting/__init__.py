"""A model's report: its tables, figures and words."""
