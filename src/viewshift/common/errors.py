"""The errors that users see without a traceback."""


class ViewshiftError(Exception):
    """A fault in a user's input or set-up, whose message names the cause."""


class LostConnection(ViewshiftError):
    """A server has dropped its connection, and may come back."""
