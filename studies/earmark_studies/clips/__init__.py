"""Getting clips in, and making clips from clips."""
