"""Define an experiment from what a user asked for. The pages, the API and the command line all do
it here, so that they choose alike where nothing was asked for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from fuzzyweb.engine.errors import InputError, plain_message
from fuzzyweb.engine.evaluation.experiments.checking import check_outlines
from fuzzyweb.engine.evaluation.experiments.contenders import Contender
from fuzzyweb.engine.evaluation.experiments.datasets import Dataset, name_prefix, related
from fuzzyweb.engine.evaluation.experiments.definition import Definition
from fuzzyweb.engine.methods.refit.starting import kept_directions
from fuzzyweb.engine.methods.registry import DEFAULT
from fuzzyweb.engine.metrics import METRICS, Metric, headline_metric, require_metric
from fuzzyweb.engine.model.words import percent
from fuzzyweb.engine.tables.validation.folds import Validation
from fuzzyweb.engine.tables.validation.outline import Outline

BALANCED = {"class_weights": "balanced"}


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
        others = "The other methods do not."
        if fields["balances_baselines"]:
            others = "Baselines do the same, and other fuzzy methods do not."
        reasons.append(
            f"With class_weights=balanced, {DEFAULT} decides as if all classes were equally"
            f" common. {others}"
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
            related=related(datasets),
            **fields,
        )
    check_outlines(definition, datasets, definition.contenders)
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
    check_outlines(larger, datasets, new)
    return larger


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


def _told_apart(contender: Contender, earlier: Sequence[Contender]) -> Contender:
    """With its version in its label, if the experiment has another version of its method."""
    same_method = (each for each in earlier if each.method == contender.method and not each.start)
    if all(each.implementation == contender.implementation for each in same_method):
        return contender
    version = contender.package or f"version {contender.version}"
    return contender.model_copy(update={"label": f"{contender.label} [{version}]"})
