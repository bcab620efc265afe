"""The command line. Whatever a user can cause ends in one message, not in a traceback."""

import sys
import warnings

from graphfill.errors import ConvergenceError, InputError


def main(arguments: list[str] | None = None) -> None:
    from graphfill.cli.commands import app

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            app(arguments, prog_name="graphfill")
    except (InputError, ConvergenceError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: this job needs more memory than there is.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}.")
