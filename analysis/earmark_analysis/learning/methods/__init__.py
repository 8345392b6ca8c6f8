"""Learning methods. Each module here that defines `PRESETS` adds those methods.

These modules are imported for every prediction, so each imports its heavy libraries where it uses them.
"""
