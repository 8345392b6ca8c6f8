"""Statistics as plain functions: tables or arrays in, estimates out. Nothing here draws or writes."""
