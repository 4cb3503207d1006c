"""`python -m benchmarks [NAME]...` runs each module here that has a `main`, or those named."""

import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.tools import NoData

FOLDER = Path(__file__).parent
NAMES = [
    module.name
    for module in pkgutil.iter_modules([str(FOLDER)])
    if not module.ispkg and "\ndef main(" in (FOLDER / f"{module.name}.py").read_text("utf-8")
]

if __name__ == "__main__":
    names = sys.argv[1:] or NAMES
    if unknown := set(names) - set(NAMES):
        sys.exit(f"No benchmark is named {unknown.pop()}. Choose from: {', '.join(NAMES)}.")
    if len(names) > 1:
        # A process for each, so that none inherits another's memory peak or Django settings.
        sys.exit(max(subprocess.call([sys.executable, "-m", "benchmarks", n]) for n in names))
    print(f"\n## {names[0]}")
    del sys.argv[1:]
    try:
        import_module(f"benchmarks.{names[0]}").main()
    except NoData as reason:
        print(f"Skipped: {reason}.")
