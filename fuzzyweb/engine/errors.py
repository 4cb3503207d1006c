"""The one exception that users are meant to see."""


class InputError(ValueError):
    """A file, setting or model that cannot be used. The message names the cause in plain words."""
