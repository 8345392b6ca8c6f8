"""The parts of the section on clip attributes and listener groups."""
