"""Models from the files of other fuzzy tools."""

from typing import NamedTuple

from fuzzyweb.engine.model.formats.system_reader import SystemReader
from fuzzyweb.engine.model.rule_base import RuleBase


class Imported(NamedTuple):
    """The model of one output, with a sentence on each thing that was assumed or left out."""

    model: RuleBase
    notes: list[str]


class SystemFile(SystemReader):
    """A .fis or .fll file, which has a `RuleBase` for each of its `outputs`."""

    def model(self, output: str | None = None) -> Imported:
        """Make the model of an output, whose name may be left out if there is only one."""
        return Imported(*self.build(RuleBase, output))
