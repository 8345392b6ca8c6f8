"""The Earmark server: settings, URLs, workers, the `earmark` command and the demo."""
