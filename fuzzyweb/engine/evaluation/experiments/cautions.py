"""What to know about an experiment before its launch."""

from collections.abc import Iterable, Iterator, Sequence

from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset, name_prefix
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.methods.refit.learner import FLATTERY
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.validation.folds import Validation
from fuzzyweb.engine.tables.validation.outline import Outline

MOST_RARE_NAMED = 10


def warnings_of(definition: Definition, datasets: Sequence[Dataset]) -> list[str]:
    """What to know before the launch."""
    found = []
    for position, (name, _, outline) in enumerate(datasets):
        own = _warnings(outline.without(definition.left_out), definition.validation_of(position))
        found += [name_prefix(name, len(datasets)) + warning for warning in own]
    found += [relation_in_words(each, [d.name for d in datasets]) for each in definition.related]
    starts = dict.fromkeys(each.start for each in definition.contenders if each.start)
    learned = [start for start in starts if RuleBase.from_json(start.document).record.learned]
    found += [
        f"The refit of “{start.name}” gets no test score on rows that those rules have learned"
        " from. To compare it, test on a file of new rows."
        for start in learned
    ]
    return found + flattery_of(each for each in definition.contenders if each.start not in learned)


def flattery_of(contenders: Iterable[Contender]) -> list[str]:
    """Folds hold rows back from a refit, but cannot hold them back from its start."""
    names = dict.fromkeys(each.start.name for each in contenders if each.start)
    return [f"Every fold’s refit starts from “{name}”. {FLATTERY}" for name in names]


def relation_in_words(positions: Sequence[int], names: Sequence[str]) -> str:
    first, others = names[positions[0]], len(positions) - 1
    second = names[positions[1]] if others == 1 else f"{others} other datasets"
    return f"{first} and {second} are parts of one table, so they count as one dataset."


def _warnings(outline: Outline, validation: Validation) -> Iterator[str]:
    blanks = {column.name: column.missing for column in outline.columns}
    if unlabelled := outline.n_rows - outline.n_labelled:
        yield f"Rows left out for having no “{outline.target}”: {unlabelled:,}."
    if undated := blanks.get(validation.time or ""):
        yield f"Rows left out for having no “{validation.time}”: {undated:,}."
    if ungrouped := blanks.get(validation.group or ""):
        yield f"Rows with no “{validation.group}” each count as a group of one: {ungrouped:,}."
    counts = zip(outline.classes, outline.class_counts, strict=True)
    if rare := [f"“{label}” ({n})" for label, n in counts if 0 < n < validation.per_repeat]:
        named = ", ".join(rare[:MOST_RARE_NAMED])
        yield f"Some folds will test no row of these rare classes: {named}."
    if validation.group and validation.time:
        n_tested = round(validation.tested_share * outline.n_labelled)
        yield (
            f"A test row must be both later and of a new “{validation.group}”, so only about"
            f" {n_tested:,} of {outline.n_labelled:,} rows are tested."
        )
    is_shuffled = not (validation.is_fixed or validation.columns or outline.has_counts)
    if is_shuffled and validation.duplicates_together and outline.rows_must_repeat:
        yield (
            "The inputs have so few values that rows must repeat, so equal rows are not treated"
            " as copies and may fall into different folds."
        )
