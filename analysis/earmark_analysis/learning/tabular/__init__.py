"""What the methods on descriptor tables share, their searches for descriptors, and their papers' reports."""
