"""The command line. Whatever a user can cause ends in one message, not in a traceback."""

import os
import signal
import sys
import warnings
from pathlib import Path

from click import Abort, ClickException

from graphfill.errors import ConvergenceError, InputError


def main(arguments: list[str] | None = None) -> None:
    # With standard error closed, `print` would send our messages into the table.
    sys.stderr = sys.stderr or Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    try:
        from graphfill.cli.commands import program  # Here, since Ctrl-C may come while it loads.

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(message, file=sys.stderr)
            sys.exit(program(arguments, prog_name="graphfill", standalone_mode=False) or 0)
    except (KeyboardInterrupt, Abort):
        # Ending by the signal waits for no running kernel, and stops a shell's loop too.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        print("Interrupted.", file=sys.stderr, flush=True)
        signal.raise_signal(signal.SIGINT)
    except ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (InputError, ConvergenceError) as error:
        sys.exit(f"Error: {error}")
    except MemoryError:
        sys.exit("Error: this job needs more memory than there is.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}.")
