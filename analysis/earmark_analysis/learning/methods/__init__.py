"""Learning methods. A method is one module and one entry in `registry.METHODS`.

These modules are imported for every prediction, so each imports its heavy libraries where it uses them.
"""
