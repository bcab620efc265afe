"""Keep BLAS on one thread, because its sums depend on the number of threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _libraries().limit(limits=1):
        yield


@cache
def _libraries() -> ThreadpoolController:
    """Finding the libraries takes longer than a small job, so it is done once, with all loaded."""
    import scipy.linalg  # noqa: F401

    return ThreadpoolController().select(user_api="blas")
