"""Kernels in processes of their own, where a crash or a cold cache touches no other test."""

import os
import subprocess
import sys

import pytest

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It signals through libc.")

SCALING = """
import sys
from graphfill.support.jit import kernel

@kernel
def doubled(x):
    return 2 * x

@kernel
def quadrupled(x):
    return doubled(doubled(x))

print(*(quadrupled(eval(word)) for word in sys.argv[1:]), len(quadrupled.compiled.stats.cache_hits))
"""

WATCHING = """
from contextlib import redirect_stderr
from graphfill import show_progress

def prompt():
    sys.ps1 = ">>> "
    return redirect_stderr(sys.stdout)

with {watcher}:
    quadrupled(1)
"""

# The kernel itself sends the signal, so that it always arrives while the kernel runs.
SIGNALLING = """
import ctypes, os, signal
import numpy as np
from graphfill.support import jit

libc = ctypes.CDLL(None)
kill, read = libc.kill, libc.read
kill.argtypes = ctypes.c_int, ctypes.c_int
read.argtypes = ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t
gate, opener = os.pipe()

@jit.kernel
def signal_and_wait(kill, process, number, read, gate):
    byte = np.zeros(1, np.uint8)
    kill(process, number)
    read(gate, byte.ctypes.data, 1)
    return byte, np.ones(3)

def run(number):
    try:
        print(signal_and_wait(kill, os.getpid(), int(number), read, gate)[1].sum())
    except KeyboardInterrupt:
        print("interrupted")
"""


@pytest.fixture
def start(tmp_path):
    script = tmp_path / "script.py"

    def process(source, *arguments, **environment):
        if not script.exists():
            script.write_text(source)
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")} | environment
        command = [sys.executable, script, *arguments]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)

    return process


def words_of(process):
    words = process.communicate()[0].split()
    assert process.returncode == 0
    return words


def test_processes_that_compile_at_once_leave_a_cache_with_every_signature(start):
    together = [start(SCALING, number) for number in ("3", "0.25", "1j")]
    assert [words_of(process)[0] for process in together] == ["12", "1.0", "4j"]
    assert words_of(start(SCALING, "3", "0.25", "1j")) == ["12", "1.0", "4j", "3"]


@pytest.mark.parametrize("watcher", ["show_progress(print, after=3600)", "prompt()"])
def test_a_process_says_once_that_it_compiles_and_only_if_it_does(start, watcher):
    watched = SCALING.partition("print(")[0] + WATCHING.format(watcher=watcher)
    assert [words_of(start(watched)).count("Compiling") for _ in range(2)] == [1, 0]


def test_kernels_run_with_nowhere_to_cache_them(start, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # No folder can be made in a file, even by an administrator.
    places = dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    assert words_of(start(SCALING, "3", **places)) == ["12", "0"]


@posix_only
def test_ctrl_c_does_not_wait_for_a_slow_kernel(start):
    # The kernel can't end before the gate opens.
    steps = "run(signal.SIGINT); os.write(opener, b'12'); run(0)"
    assert words_of(start(SIGNALLING + steps)) == ["interrupted", "3.0"]


@posix_only
def test_ctrl_c_in_a_quick_kernel_is_raised_after_it_and_the_handler_is_put_back(start):
    steps = (
        "jit._SLOW_SECONDS = np.inf; os.write(opener, b'123'); run(0); run(signal.SIGINT); run(0);"
        "print(signal.getsignal(signal.SIGINT) is signal.default_int_handler)"
    )
    assert words_of(start(SIGNALLING + steps)) == ["3.0", "interrupted", "3.0", "True"]
