"""Keep BLAS on one thread, because its sums depend on the number of threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import scipy.linalg  # noqa: F401 (loads SciPy's own BLAS, so that it is found below)
from threadpoolctl import ThreadpoolController

from graphfill.support.sharing import SharedContext

_LIBRARIES = ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Some libraries have one limit for the whole process, and others one for each thread."""
    with _process_limit, _LIBRARIES.limit(limits=1):
        yield


@SharedContext
@contextmanager
def _process_limit() -> Iterator[None]:
    """Only the thread that set this limit can lift it, so that thread outlasts every caller."""
    is_set, may_lift = Event(), Event()

    def hold() -> None:
        with _LIBRARIES.limit(limits=1):
            is_set.set()
            may_lift.wait()

    holder = Thread(target=hold, daemon=True)
    holder.start()
    try:
        is_set.wait()
        yield
    finally:
        may_lift.set()
        holder.join()
