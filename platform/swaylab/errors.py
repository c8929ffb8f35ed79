"""The error that people are meant to read."""


class UserError(Exception):
    """A mistake that the user can put right. Commands and pages show it without a traceback."""
