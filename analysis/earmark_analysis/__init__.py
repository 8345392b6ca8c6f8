"""Audio, statistics, learning and reports, as plain functions that need no server."""
