"""The model that a refit or an experiment starts from, with all that it was told."""

from contextlib import suppress

from apps.rulebases.analysis.rows import source_of, split
from apps.rulebases.models import Refit, StoredModel
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.methods.knowledge.given import Knowledge
from fuzzyweb.engine.methods.refit.settings import RefitSettings


def start_of(stored: StoredModel, edited: RuleBase | None = None) -> RuleBase:
    """A stored model, or an edit of it, with its dataset's own terms in its record."""
    model = edited or stored.rule_base
    if stored.has_learned and not model.record.learned:
        model = _with_record_from_database(stored, model)
    of_dataset = Knowledge.of(terms=stored.dataset.terms if stored.dataset else None).terms
    return model.with_record(own_terms={**of_dataset, **model.record.own_terms})


def _with_record_from_database(stored: StoredModel, model: RuleBase) -> RuleBase:
    """Before release 0.3.0 a model had no record, and only its run and its refit knew these."""
    if run := stored.root.learning_run:
        model = model.with_record(directions=run.directions(model.positive_class))
    refit = Refit.objects.filter(version=stored).first()
    if refit and model.rules == stored.rule_base.rules:
        settings = RefitSettings(**refit.settings)
        with suppress(InputError):  # A term has been renamed since.
            model = model.with_record(locked_rules=settings.locked_rules(model))
            model = model.with_record(locked_terms=settings.locked_terms(model))
    if source := source_of(stored):
        model = model.having_learned(split(source)["training"].table())
    return model
