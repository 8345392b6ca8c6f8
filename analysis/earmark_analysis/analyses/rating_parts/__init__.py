"""The parts of the ratings report: clip means, two classes, and comparisons between items."""
