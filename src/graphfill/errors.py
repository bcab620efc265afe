"""The failures that reach a user as one message, without a traceback."""


class InputError(ValueError):
    """A mistake in a file, an option or the config. The message names the place and the cause."""


class ConvergenceError(ArithmeticError):
    """An iterative method stopped short of its tolerance."""
