"""Makes numba's dispatcher for a kernel. Importing this module loads numba."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys

import fuzzyweb.engine.compiling.vectors  # noqa: F401

# Each kernel is merged into its callers. Otherwise the linker picks among differently optimised
# copies by the order of loading, and a model would depend on which process compiled first.
# Likewise, numba would take `fastmath` and `_nrt` from whichever caller it compiled first.
DEFAULTS: dict[str, Any] = {
    "forceinline": True,
    "fastmath": False,
    "_nrt": True,
    "nogil": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
}

config: Any = numba.config
_config_lock = threading.Lock()


class CacheEntry(CompileResultCacheImpl):
    def reduce(self, cres: Any) -> tuple[Any, ...]:
        """Leave out the empty environments of numpy's functions, each of which costs an import."""
        *code, environments = super().reduce(cres)
        needed = [
            each
            for each in environments
            if each.consts or not each.globals["__name__"].startswith("numba.np.")
        ]
        return (*code, needed)


class Cache(FunctionCache):
    """One function's machine code, in a folder of our choice, and quick to load.

    Before it loads any code, numba's own cache imports the whole compiler and SciPy's linear
    algebra, which takes a quarter of a short command's time.
    """

    _impl_class = CacheEntry

    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        with _config_lock:
            theirs = config.CACHE_DIR  # The program may have its own use for numba.
            config.CACHE_DIR = str(folder)
            try:
                super().__init__(function)
            finally:
                config.CACHE_DIR = theirs

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)  # Machine code needs only numba's runtime.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def dispatcher(function: Callable[..., Any], options: dict[str, Any], folder: Path) -> Any:
    """The function, compiled on its first call, with its machine code cached in the folder."""
    if config.DISABLE_JIT:
        return np.errstate(all="ignore")(function)  # as compiled code overflows and divides by 0
    compiled: Any = numba.njit(**(DEFAULTS | options))(function)
    compiled._cache = Cache(function, folder)
    return compiled
