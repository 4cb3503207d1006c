"""Fill in what a model lacks of its reference, from the rows and scores that the server has."""

from contextlib import suppress

from django.core.exceptions import ObjectDoesNotExist

from apps.rulebases.analysis.rows import source_of, split, with_averages
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.analysis.checking.measuring import expecting, measured, with_test_score


def with_reference(stored: StoredModel, model: RuleBase) -> RuleBase:
    """`model` is the stored one, or an edit of it. It may be older, imported or written by hand."""
    try:
        return _with_reference(stored, with_averages(model, source_of(stored)))
    except ObjectDoesNotExist:  # Its dataset has just been deleted.
        return model


def _with_reference(stored: StoredModel, model: RuleBase) -> RuleBase:
    if not (source := source_of(stored)):
        return model
    parts, known = split(source), model.reference
    if not (known and known.answers and (known.chances or not model.positive_class)):
        with suppress(InputError):
            model = measured(model, parts["training"].table(), f"the {stored.rows_name}")
    if "test" in parts:
        with suppress(InputError):  # An edit may read a column that the test file lacks.
            return with_test_score(model, parts["test"].table(), "its test rows", stored.metric)
    elif (estimate := stored.estimate) and not known and model == stored.rule_base:
        figures = estimate["mean"], len(parts["training"].rows), estimate["validation"]
        return expecting(model, stored.metric, *figures, estimate.get("spread"))
    return model
