"""Errors that the user can put right."""


class InputError(ValueError):
    """A file, parameter or option is at fault; commands print the message without a traceback."""
