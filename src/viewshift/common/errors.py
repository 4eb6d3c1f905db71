"""The errors that users see without a traceback."""


class ViewshiftError(Exception):
    """A fault in a user's input or set-up, whose message names the cause."""


class BadValue(ViewshiftError, ValueError):
    """A value that can't be used. In a config, Pydantic adds the key that it stands under."""


class LostConnection(ViewshiftError):
    """A server has dropped its connection, and may come back."""
