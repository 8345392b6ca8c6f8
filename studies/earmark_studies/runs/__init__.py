"""Runs: work done on workers, with progress, cancelling and recovery."""
