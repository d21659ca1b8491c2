"""The one exception that users are meant to read."""


class MorphError(Exception):
    """A fault in the user's input or settings. The message names the place, cause and remedy."""


class UsageError(MorphError):
    """A mistake in the command itself, whatever the input."""
