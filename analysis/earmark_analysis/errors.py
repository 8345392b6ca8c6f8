"""The one exception that is shown to users as it stands."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the file or value, the place and the remedy."""
