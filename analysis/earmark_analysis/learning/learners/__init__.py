"""Small learners on tables of numbers. scikit-learn fits them; NumPy alone applies them, from plain arrays."""
