"""Define an experiment from what a user asked for. The pages, the API and the command line all do
it here, so that they choose alike where nothing was asked for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import combinations
from typing import Any, NamedTuple

from pydantic import ValidationError

from fuzzyweb.engine.errors import InputError, plain_message
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.methods.knowledge.given import Knowledge, require_directable
from fuzzyweb.engine.methods.method import Method, Shape
from fuzzyweb.engine.methods.refit.learner import FLATTERY
from fuzzyweb.engine.methods.refit.starting import kept_directions
from fuzzyweb.engine.methods.registry import DEFAULT
from fuzzyweb.engine.metrics import METRICS, Metric, headline_metric, require_metric
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.words import listed, percent
from fuzzyweb.engine.tables.positive import require_positive
from fuzzyweb.engine.tables.readers.folds.names import FoldFile
from fuzzyweb.engine.tables.validation.folds import Validation
from fuzzyweb.engine.tables.validation.outline import Outline

BALANCED = {"class_weights": "balanced"}
MAX_RUNS = 20_000
MOST_RARE_NAMED = 10


class Dataset(NamedTuple):
    name: str
    filename: str
    outline: Outline


def define(
    datasets: Sequence[Dataset],
    contenders: Iterable[Contender],
    validation: Mapping[str, Any] | None = None,
    metric: str | None = None,
    **fields: Any,
) -> Definition:
    """An experiment, with whatever was not asked for chosen to suit the data.

    Args:
        datasets: The tables to learn from.
        contenders: The methods and baselines, with their settings.
        validation: The fields of `Validation` that the user gave. An absent "scheme", "group" or
            "time" is chosen for each dataset; None for the last two rules them out.
        metric: The score to judge by, or None for the one that suits the classes.
        fields: `seeds`, `first_seed`, `left_out`, `positive`, `increasing`, `decreasing` and
            `terms`, as in `Definition`.

    Raises:
        InputError: The datasets' outlines show that the experiment cannot run.
    """
    asked = dict(validation or {})
    outlines = [dataset.outline for dataset in datasets]
    require_metric(metric, *(each.task for each in outlines), has_exposure=has_exposure(outlines))
    if asked.get("scheme") == "published" and not any(each.published_folds for each in outlines):
        raise InputError("None of these datasets comes with published folds.")
    with _plainly():
        validations = [_validation_for(outline, asked) for outline in outlines]
    chosen_by_user: list[str] = [name for name in ("group", "time") if name in asked]
    reasons: list[str] = []
    if metric:
        chosen_by_user.append("metric")
    else:
        metric, reasons = _metric_for(outlines, validations[0].per_repeat)
    contenders = tuple(contenders)
    if any(BALANCED.items() <= each.settings.items() for each in contenders):
        # Otherwise the lead over the baselines would come from the decision, not from the model.
        fields["balances_baselines"] = metric == "balanced_accuracy"
        too = ", and so do the baselines" if fields["balances_baselines"] else ""
        reasons.append(
            f"With class_weights=balanced, {DEFAULT} decides as if all classes were equally"
            f" common{too}. The other methods do not."
        )
    fields |= _with_directions_of_starts(fields, contenders, outlines)
    if fields.get("increasing") or fields.get("decreasing"):
        positives = dict.fromkeys(each.positive(fields.get("positive")) for each in outlines)
        reasons[:0] = [f"Directions refer to the chance of “{each}”." for each in positives if each]
    with _plainly():
        for dataset, own in zip(datasets, validations, strict=True):
            prefix = name_prefix(dataset.name, len(datasets))
            if weight := dataset.outline.weight:
                reasons.append(f"{prefix}The fits and the scores count each row by “{weight}”.")
            reasons += [prefix + reason for reason in _reasons(dataset.outline, own, asked)]
        if all(own == validations[0] for own in validations):
            fields["validation"] = validations[0]
        else:
            fields["validation"] = Validation(**asked)
            fields["own_validations"] = dict(enumerate(validations))
        definition = Definition(
            contenders=contenders,
            metric=metric,
            prefers_yes=True,
            reasons=tuple(reasons),
            chosen_by_user=tuple(chosen_by_user),
            related=_related(datasets),
            **fields,
        )
    _check(definition, datasets, definition.contenders)
    return definition


def _with_directions_of_starts(
    asked: Mapping[str, Any], contenders: Sequence[Contender], outlines: Sequence[Outline]
) -> dict[str, list[str]]:
    """The models that a refit is compared with must keep to its directions too."""
    names = {way: list(asked.get(way) or ()) for way in ("increasing", "decreasing")}
    free = {column.name for each in outlines for column in each.inputs if column.has_order}
    free -= {*names["increasing"], *names["decreasing"]}
    positive = outlines[0].positive(asked.get("positive"))
    for learner, settings in (each.configured() for each in contenders if each.start):
        assert learner.start
        turn = 1 if learner.start.positive_class == positive else -1
        for name, direction in kept_directions(learner.start, settings).items():
            if name in free:
                free.remove(name)
                names["increasing" if direction * turn > 0 else "decreasing"].append(name)
    return names


def extended(
    definition: Definition, datasets: Sequence[Dataset], contenders: Iterable[Contender]
) -> Definition:
    """The definition with these contenders too. Those that it has already are passed over."""
    present = [(each.implementation, each.settings) for each in definition.contenders]
    new = [each for each in contenders if (each.implementation, each.settings) not in present]
    if not new:
        raise InputError("The experiment has these methods already, with these settings.")
    new = [_told_apart(each, definition.contenders) for each in new]
    everyone = (*definition.contenders, *new)
    with _plainly():
        larger = Definition.model_validate(dict(definition) | {"contenders": everyone})
    _check(larger, datasets, new)
    return larger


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


def has_exposure(outlines: Sequence[Outline]) -> bool:
    return all(outline.exposure for outline in outlines)


def usual_metric(outlines: Sequence[Outline]) -> Metric:
    counts = (outline.class_counts for outline in outlines)
    return headline_metric(*counts, has_exposure=has_exposure(outlines))


def usual_settings(
    method: str, outlines: Sequence[Outline], metric: str | None = None
) -> dict[str, Any]:
    """Where each class counts the same in the score, the default method decides in that way too."""
    is_balanced = (metric or usual_metric(outlines).name) == "balanced_accuracy"
    return dict(BALANCED) if is_balanced and method == DEFAULT else {}


def name_prefix(name: str, n_datasets: int) -> str:
    """What a message about one of the datasets starts with."""
    return f"{name}: " if n_datasets > 1 else ""


@contextmanager
def naming(name: str, n_datasets: int) -> Iterator[None]:
    """Have a refusal say which of several datasets it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name_prefix(name, n_datasets)}{error}") from None


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(plain_message(error)) from None


def _metric_for(outlines: Sequence[Outline], n_folds: int) -> tuple[str, list[str]]:
    """The metric's name, and the reason for it if it is not the usual one."""
    metric = usual_metric(outlines)
    if metric.name in ("rmse", "accuracy"):
        return metric.name, []
    has_lone_rows = any(each.n_labelled < 2 * n_folds and not each.has_counts for each in outlines)
    if metric.name == "auc" and has_lone_rows:  # A fold of one row has no pair to put in order.
        metric = METRICS["balanced_accuracy"]
    cause = "The target is counted over an exposure"
    if counts := [outline.class_counts for outline in outlines if outline.classes]:
        rarest = min(min(filter(None, each)) / sum(each) for each in counts)
        where = " of a dataset" if len(outlines) > 1 else ""
        cause = f"One class has only {percent(rarest)} of the rows{where}"
    return metric.name, [f"{cause}, so the metric is {metric.title}."]


def _validation_for(outline: Outline, asked: Mapping[str, Any]) -> Validation:
    given = Validation(**asked)
    asks_for_a_split = "folds" in asked or given.columns or given.repeats > 1
    scheme = asked.get("scheme") or ("folds" if asks_for_a_split else "published")
    if scheme == "published" and outline.published_folds:
        return Validation(scheme="published", published_folds=outline.published_folds)
    fields = {**asked, "scheme": "folds" if scheme == "published" else scheme, "published_folds": 0}
    if scheme != "test_file":
        found = {"group": outline.group, "time": outline.time}
        fields = {k: v for k, v in found.items() if v not in given.columns} | fields
        if fields.get("time") and not given.time:
            fields["repeats"] = 1
    return Validation(**fields)


def _reasons(outline: Outline, validation: Validation, asked: Mapping[str, Any]) -> Iterator[str]:
    """What was done about rows that depend on each other, or what it means that nothing was."""
    if validation.is_fixed:
        return
    if outline.group and not validation.group:
        yield (
            f"“{outline.group}” repeats, but its rows are not kept in one fold, so the scores may"
            " be too good."
        )
    elif validation.group and "group" not in asked:
        yield f"“{validation.group}” repeats, so the rows of each one stay in one fold."
    if outline.time and not validation.time:
        yield (
            f"The target wanders along “{outline.time}”, but the folds are not in time order, so"
            " the scores may be too good."
        )
    elif validation.time and "time" not in asked:
        once = " Such folds cannot be repeated." if asked.get("repeats", 1) > 1 else ""
        yield f"The target wanders along “{validation.time}”, so the folds are in time order.{once}"


def _related(datasets: Sequence[Dataset]) -> tuple[tuple[int, ...], ...]:
    """The sets of datasets that share rows, or that are fold files of one table."""
    families = {position: {position} for position in range(len(datasets))}
    sources = [(file := FoldFile.named(each.filename)) and file.dataset for each in datasets]
    for a, b in combinations(families, 2):
        first, second = datasets[a].outline, datasets[b].outline
        named_alike = sources[a] is not None and sources[a] == sources[b]
        if (named_alike and first.names == second.names) or first.overlaps(second):
            joined = families[a] | families[b]
            families.update(dict.fromkeys(joined, joined))
    return tuple(sorted({tuple(sorted(each)) for each in families.values() if len(each) > 1}))


def _told_apart(contender: Contender, earlier: Sequence[Contender]) -> Contender:
    """With its version in its label, if the experiment has another version of its method."""
    same_method = (each for each in earlier if each.method == contender.method and not each.start)
    if all(each.implementation == contender.implementation for each in same_method):
        return contender
    version = contender.package or f"version {contender.version}"
    return contender.model_copy(update={"label": f"{contender.label} [{version}]"})


def _check(
    definition: Definition, datasets: Sequence[Dataset], contenders: Sequence[Contender]
) -> None:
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
            require_directable(unordered, len(outline.classes))
            Knowledge.of(list(directed), terms=definition.terms.get(position))


def _require_comparable(start: RuleBase, outline: Outline, left_out: Sequence[str]) -> None:
    if start.classes != tuple(outline.classes):
        own = listed([f"“{label}”" for label in start.classes[:MOST_RARE_NAMED]])
        raise InputError(f"The dataset must have the model’s classes, in the same order: {own}.")
    for name in (start.inputs[index].name for index in start.used_inputs):
        if name in left_out:
            raise InputError(f"The model’s rules read “{name}”, so it cannot be left out.")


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
