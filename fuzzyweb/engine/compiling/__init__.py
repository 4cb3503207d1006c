"""The decorators for every numba kernel, with a cache that cannot go stale."""

import hashlib
import os
import re
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeVar, cast

import platformdirs

F = TypeVar("F", bound=Callable[..., Any])

ENGINE = Path(__file__).parents[1]
CACHE = Path(os.environ.get("FUZZYWEB_CACHE") or platformdirs.user_cache_dir("fuzzyweb"))
COMPILER = [str(path) for path in Path(__file__).parent.glob("*.py")]
ENGINE_IMPORT = re.compile(r"^from fuzzyweb\.engine\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


class Kernel:
    """Stands for a compiled function, so that numba is loaded only when a kernel is called."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self._function = function
        self._options = options
        # Hashed now, since the files may be upgraded while this process runs.
        self._folder = CACHE / _fingerprint(function.__code__.co_filename)

    @cached_property
    def dispatcher(self) -> Any:
        from fuzzyweb.engine.compiling.dispatchers import dispatcher

        return dispatcher(self._function, self._options, self._folder)

    # A method would add the cost of a Python call to each call of a kernel.
    __call__ = property(attrgetter("dispatcher"))

    @property
    def _numba_type_(self) -> Any:
        """numba asks for this when one kernel calls another."""
        return self.dispatcher._numba_type_


def kernel(function: F) -> F:
    """Compile a function on first use, once for an installation."""
    return cast(F, Kernel(function))


def finite_kernel(function: F) -> F:
    """A kernel for finite numbers only, whose sums may be reordered so that they vectorise."""
    fastmath = {"reassoc", "contract", "nnan", "ninf", "nsz", "arcp"}
    return cast(F, Kernel(function, fastmath=fastmath))


def inplace_kernel(function: F) -> F:
    """A kernel that makes no array and returns none, and so need not count references to them.

    Counting takes two atomic instructions for each array of each call, which is most of the time
    of a short kernel that is given tuples of arrays.
    """
    return cast(F, Kernel(function, _nrt=False))


@cache
def _fingerprint(module: str) -> str:
    """A hash of a module and the engine code it imports; numba itself watches the one file."""
    digests: dict[str, bytes] = {}
    pending = [module, *COMPILER]
    while pending:
        if (path := pending.pop()) not in digests:
            digests[path], imports = _digest_and_imports(path)
            pending += imports
    return hashlib.sha256(b"".join(sorted(digests.values()))).hexdigest()[:16]


@cache
def _digest_and_imports(module: str) -> tuple[bytes, list[str]]:
    """Paths are plain text here, since `Path` would add a tenth of a second to a start."""
    source, files = Path(module).read_bytes(), []
    for dotted, names in ENGINE_IMPORT.findall(source.decode()):
        parent = f"{ENGINE}/{dotted.replace('.', '/')}"
        files += [f"{parent}.py", *(f"{parent}/{name}.py" for name in re.findall(r"\w+", names))]
    return hashlib.sha256(source).digest(), list(filter(os.path.exists, files))
