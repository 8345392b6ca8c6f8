"""The demo: synthesised audio, a study, simulated listeners, a report and a model."""
