"""Tables in and out. Importing this package does not import pandas."""
