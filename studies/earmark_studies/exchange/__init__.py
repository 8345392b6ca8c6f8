"""Studies as files: the study file that people write, and the export that holds everything."""
