"""The texts that exported code looks a category up by."""

from typing import Any

from fuzzyweb.engine.tables.cells.labels import flag_spellings


def exact_spellings(variable: Any) -> dict[str, int]:
    """An input's labels, and the other spellings that it knows of them, each with its cell."""
    own = variable.spellings
    cells = list(own.values())
    flags = {word: cells[position] for word, position in flag_spellings(list(own)).items()}
    strays = {text: own[label] for text, label in variable.format.spellings if label in own}
    return own | {text: cell for text, cell in (flags | strays).items() if text not in own}
