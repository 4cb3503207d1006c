"""Refuse an experiment that cannot run: by its datasets' outlines, or else by their rows."""

from collections.abc import Sequence
from typing import Any

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset, naming
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.methods.knowledge.given import Knowledge, require_directable
from fuzzyweb.engine.methods.method import Method, Shape
from fuzzyweb.engine.methods.registry import DEFAULT
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.tables.positive import require_positive
from fuzzyweb.engine.tables.validation.folds import Folds, Validation
from fuzzyweb.engine.tables.validation.outline import Outline
from fuzzyweb.engine.tables.wording import listed_names

MAX_RUNS = 20_000


def check_outlines(
    definition: Definition, datasets: Sequence[Dataset], contenders: Sequence[Contender]
) -> None:
    """Refuse what the outlines show to be impossible. Only these `contenders` are checked."""
    if (runs := definition.n_runs(len(datasets))) > MAX_RUNS:
        raise InputError(f"That makes {runs:,} runs; an experiment may have {MAX_RUNS:,}.")
    if definition.validation.scheme == "test_file" and len(datasets) > 1:
        raise InputError("A test file belongs to one dataset, and there are several.")
    names = {name for dataset in datasets for name in dataset.outline.names}
    targets = {dataset.outline.target for dataset in datasets}
    chosen = definition.positive
    require_positive(chosen, *(dataset.outline.positive(chosen) for dataset in datasets))
    for name in definition.left_out:
        if name in targets:
            raise InputError(f"“{name}” is the target, so it cannot be left out.")
        if name not in names:
            raise InputError(f"There is no column named “{name}” to leave out.")
    _check_directions(definition, datasets)
    configured = [contender.configured() for contender in contenders]
    for position, (name, _, outline) in enumerate(datasets):
        used = outline.without([*definition.left_out, *definition.validation_of(position).columns])
        with naming(name, len(datasets)):
            if not used.inputs:
                raise InputError("There is nothing to learn from: every input is left out.")
            for learner, settings in configured:
                if refusal := refusal_of_outline(learner, settings, used):
                    raise InputError(refusal)
                if learner.start:
                    _require_comparable(learner.start, outline, definition.left_out)


def refusal_of_outline(learner: Method[Any], settings: Any, outline: Outline) -> str | None:
    """Why a method cannot learn from a table, as far as its outline shows."""
    categories = tuple(each.categories for each in outline.inputs if each.kind != "number")
    numbers = len(outline.inputs) - len(categories)
    shape = Shape(
        outline.n_rows, numbers, categories, len(outline.classes), outline.weight, outline.exposure
    )
    return learner.refusal_of_shape(shape, outline.target, settings)


def needs_rows_checked(definition: Definition, dataset: int, outline: Outline) -> bool:
    """Whether `check_rows` could refuse what `define` accepted. It cannot for the usual choices."""
    validation = definition.validation_of(dataset)
    usual = Validation(group=outline.group, time=outline.time)
    is_usual = validation == usual and not definition.left_out and outline.has_many_distinct_rows
    learners = [each.configured()[0] for each in definition.contenders if not each.obstacle]
    return not is_usual or any(type(each).refusal is not Method.refusal for each in learners)


def check_rows(folds: Folds, contenders: Sequence[Contender]) -> None:
    """Refuse what only a dataset's rows show to be impossible. `define` sees just its outline."""
    folds.check()
    for contender in contenders:
        learner, settings = contender.configured()
        if refusal := learner.refusal(folds.table, settings):
            raise InputError(refusal)


def _check_directions(definition: Definition, datasets: Sequence[Dataset]) -> None:
    if not (directed := Knowledge.of(definition.increasing, definition.decreasing).directions):
        return
    if not any(each.follows_directions for each in definition.contenders):
        raise InputError(f"None of these methods can follow directions. Add {DEFAULT}.")
    inputs = {column.name for dataset in datasets for column in dataset.outline.inputs}
    if unknown := [name for name in directed if name not in inputs]:
        raise InputError(f"There is no input named “{unknown[0]}” to have a direction.")
    for position, (name, _, outline) in enumerate(datasets):
        unordered = [c.name for c in outline.inputs if c.name in directed and not c.has_order]
        with naming(name, len(datasets)):
            require_directable(unordered, len(outline.occurring_classes))
            Knowledge.of(list(directed), terms=definition.terms.get(position))


def _require_comparable(start: RuleBase, outline: Outline, left_out: Sequence[str]) -> None:
    if list(start.classes) not in (outline.classes, outline.occurring_classes):
        own = listed_names(start.classes)
        raise InputError(f"The dataset must have the model’s classes, in the same order: {own}.")
    for name in (start.inputs[index].name for index in start.used_inputs):
        if name in left_out:
            raise InputError(f"The model’s rules read “{name}”, so it cannot be left out.")
