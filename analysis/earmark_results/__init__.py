"""Reports and trained models, made on workers from a study's answers."""
