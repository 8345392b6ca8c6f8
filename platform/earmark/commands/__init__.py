"""The subcommands of `earmark`. They import what is heavy only when they run, so `--help` is instant."""
