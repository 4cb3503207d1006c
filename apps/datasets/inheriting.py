"""A new file is read as the version before it was, as far as that fits the file."""

from contextlib import suppress
from itertools import islice

from apps.datasets import corrections
from apps.datasets.corrections import Options
from apps.datasets.models import DatasetVersion
from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.tables.readers.preview import lines_of, preview
from fuzzyweb.engine.tables.typing.target import MOST_NUMBERED_CLASSES

# The options that say how a file was saved, which may change from one file to the next.
LAYOUT = {
    "encoding": "encoding",
    "separator": "separator",
    "header": "header line",
    "skip": "skipped lines",
    "decimal": "decimal mark",
}


def options_of(version: DatasetVersion) -> Options:
    """A version's corrections, and what was found in its file that the next may not show."""
    found = {"target": version.target, "sheet": version.origin.get("sheet")}
    target = next(column for column in version.profile if column["role"] == "target")
    if 2 < target["distinct"] <= MOST_NUMBERED_CLASSES:  # which may be counts or classes
        found["task"] = version.task
    if version.origin.get("decimal") == ",":
        found["decimal"] = ","
    options = corrections.changed(version.options, **found)
    # A code page that was chosen holds for a new file only if that is not in Unicode either.
    if not options.get("encoding", "utf").lower().startswith("utf"):
        options["code_page"] = options.pop("encoding")
    return options


def inherited(version: DatasetVersion, content: bytes, given: Options) -> Options:
    """The `given` options, over all those of the version that do not spoil the new file."""
    options = options_of(version)
    for role in corrections.ROLES:
        is_taken = options.get(role) in {
            given[other] for other in corrections.ROLES if other in given
        }
        if (role in given or is_taken) and given.get(role) != options.get(role):
            options = corrections.without_role(options, role)
    if "exposure" in given:
        options = corrections.changed(options, task=None)
    doubtful = [name for name in LAYOUT if name in options and name not in given]
    options |= given
    if not doubtful:
        return options
    if "skip" in doubtful:
        same = _same_lines(options["skip"], version.content(), content)
        unmoved = corrections.changed(options, skip=same)
        if _misfit(version, content, unmoved) <= _misfit(version, content, options):
            options = unmoved
    if not (misfit := _misfit(version, content, options)):
        return options
    # A file from another program may differ in all of them, so that no single one helps.
    trials = [[name] for name in doubtful] + [doubtful] * (len(doubtful) > 1)
    for names in trials:
        without = corrections.changed(options, **dict.fromkeys(names))
        if (other := _misfit(version, content, without)) < misfit:
            options, misfit = without, other
    return options


def _same_lines(numbers: list[int], earlier: bytes, content: bytes) -> list[int]:
    """Those of these lines that read the same in both files. Any other may be a row of data."""
    wanted = set(numbers)
    pairs = islice(zip(lines_of(earlier), lines_of(content), strict=False), max(numbers))
    return [number for number, (old, new) in enumerate(pairs, 1) if number in wanted and old == new]


def _misfit(version: DatasetVersion, content: bytes, options: Options) -> float:
    """How many of the version's columns these options lose, or cannot read."""
    with suppress(InputError):
        options = corrections.with_sheet_among(options, preview(content).get("sheets", ()))
        table = corrections.read(content, options, version.own_names).table
        numbers = {column["name"] for column in version.profile if column["kind"] == "number"}
        return sum(
            name not in table
            or bool(table[name].fault and table.role_of(table[name]) != "unused")
            or (name in numbers and "number" not in (table[name].kind, table[name].guessed))
            for name in version.own_names
        )
    return float("inf")
