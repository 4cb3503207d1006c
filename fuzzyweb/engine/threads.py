"""Keep numerical libraries to one thread."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[object]:
    """More threads are slower on small matrices, and their number changes the result."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(n_modules: int) -> ThreadpoolController:
    """The pools are looked for again after any import, since a library may bring its own."""
    return ThreadpoolController()
