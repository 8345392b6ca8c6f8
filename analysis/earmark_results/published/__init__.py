"""A model's public page. A recording that is sent there lives only in the web process's memory, for one request."""
