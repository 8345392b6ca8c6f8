"""What workers do for results. The web server imports none of this."""
