"""Load the libraries once for a whole run, and fork each job from that process.

Loading them takes about two seconds, which is longer than most jobs do. A rule's command only hands
its job over and waits for it. Where nothing answers, as on a cluster, it runs the job itself.
"""

import atexit
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from graphfill.support.startup import loading_libraries

_ADDRESS = "GRAPHFILL_PRELOADER"
_MODULES = (
    "graphfill.bench.jobs.dataset_steps",
    "graphfill.bench.jobs.jobs",
    "graphfill.bench.jobs.rule_steps",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_pdf",
    "sklearn.ensemble",
)
_STARTED = b"+"
_KILLED = 137

SERVE = "--serve"


def start() -> None:
    """Start the process, which lives as long as this one. Only on Linux is forking it safe."""
    if sys.platform != "linux":
        return
    with suppress(OSError), socket.socket(socket.AF_UNIX) as listener:
        folder = tempfile.TemporaryDirectory(prefix="graphfill-")  # Closed to other users.
        address = str(Path(folder.name, "jobs"))
        listener.bind(address)
        listener.listen()
        command = [sys.executable, "-P", "-m", __package__, SERVE, str(listener.fileno())]
        server = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()])
        atexit.register(folder.cleanup)
        atexit.register(server.communicate)
        os.environ[_ADDRESS] = address


def hand_over(arguments: list[str]) -> int | None:
    """The job's exit code, or None if no process took the job."""
    if (address := os.environ.pop(_ADDRESS, None)) is None:
        return None
    request = json.dumps([arguments, str(Path.cwd()), dict(os.environ)])
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(address)
            connection.sendall(f"{request}\n".encode())
            if connection.recv(1) != _STARTED:
                return None
        except OSError:
            return None
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The job gets it too, and says so in its log.
        return int(connection.makefile("rb").read() or _KILLED)


def serve(descriptor: int) -> tuple[list[str], socket.socket]:
    """Return only in a job's own process: its arguments, and where its exit code is awaited."""
    try:
        with socket.socket(fileno=descriptor) as listener:
            _load()
            while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
                connection, _ = listener.accept()
                if not os.fork():
                    return _take_over(connection), connection
                connection.close()
                _reap()
    except KeyboardInterrupt:
        pass
    _reap()
    os._exit(0)


@loading_libraries()
def _load() -> None:
    libraries: list[str] = []
    atexit.register(_forget, libraries)  # First, so that it runs after their own handlers.
    for module in _MODULES:
        import_module(module)
    from numba.core.registry import cpu_target

    cpu_target.target_context.refresh()  # As each job would, to load its first kernel.
    libraries += (name for name in sys.modules if name.split(".")[0] not in sys.stdlib_module_names)


def _forget(modules: list[str]) -> None:
    """Spare a job the time to take these apart. What a user's own modules hold is still closed."""
    for name in modules:
        sys.modules.pop(name, None)


def _reap() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def _take_over(connection: socket.socket) -> list[str]:
    try:
        arguments, folder, environment = json.loads(connection.makefile("rb").readline())
        connection.sendall(_STARTED)
    except (OSError, ValueError):  # The command was stopped while it waited.
        os._exit(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    # A method's own workers would hold it open, and the command would wait for them.
    os.register_at_fork(after_in_child=connection.close)
    os.chdir(folder)
    os.environ.update(environment)
    threading.Thread(target=_exit_with, args=[connection], daemon=True).start()
    return list(arguments)


def _exit_with(connection: socket.socket) -> None:
    """The job ends if its command is killed."""
    with suppress(OSError):
        connection.recv(1)
    os._exit(1)
