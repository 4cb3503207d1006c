"""What is kept of a finished run, and how it is read back."""

import zlib
from collections.abc import Sequence

from apps.experiments.models import Run, RunDetail
from apps.rulebases.models import Origin, StoredModel
from apps.ui.charts import plain
from fuzzyweb.engine.evaluation.experiments.runs import Outcome, score_sizes
from fuzzyweb.engine.methods.method import Chart, Share
from fuzzyweb.engine.model.rule_base import RuleBase


def stored_model(run: Run, outcome: Outcome) -> StoredModel | None:
    result = outcome.result
    return as_stored(run, result.rule_base, result.fit_notes) if result else None


def as_stored(
    run: Run, rule_base: RuleBase, notes: Sequence[str], variant: str = ""
) -> StoredModel:
    """An unsaved model that knows which rows this run learned from."""
    plan, version = run.experiment.plan, run.version
    part = "" if run.fold is None else run.part
    return StoredModel.of(
        rule_base,
        name=", ".join(
            filter(None, [f"{run.entrant.label} on {version.dataset.name}", part, variant])
        ),
        owner_id=run.experiment.owner_id,
        origin=Origin.KEPT if variant else Origin.LEARNED,
        method=run.entrant.method,
        dataset=version,
        test_file_id=run.experiment.test_version_id,
        validation=plan.validation_of(run.dataset).model_dump() | {"left_out": plan.left_out},
        notes=list(notes),
        fold=run.fold,
        is_fold=run.fold is not None and not variant,
    )


def detail(run: Run, outcome: Outcome) -> RunDetail:
    """The unsaved bulky part of a run."""
    predictions, result = outcome.predictions, outcome.result
    kept = RunDetail(run=run, predictions=predictions.to_bytes() if predictions else None)
    if not result:
        return kept
    learned, sizes = result.learned, list(result.learned.sizes)
    kept.notes = list(result.fit_notes)
    # Lists, since PostgreSQL does not keep the order of an object's keys.
    kept.facts = plain([(name, v, isinstance(v, Share)) for name, v in learned.facts.items()])
    kept.charts = plain([c._asdict() | {"lines": [*c.lines.items()]} for c in learned.charts])
    kept.untuned = learned.untuned.to_json() if learned.untuned else ""
    kept.size_choices = [len(each.rules) for each in sizes]
    kept.size_conditions = [each.n_conditions for each in sizes]
    kept.sizes = zlib.compress("\n".join(each.to_json() for each in sizes).encode(), 1)
    if run.fold is not None and sizes:
        kept.size_scores = score_sizes(run.experiment.folds(run.dataset), run.fold, sizes)
    return kept


def charts_of(kept: RunDetail) -> list[Chart]:
    return [Chart(**fields | {"lines": dict(fields["lines"])}) for fields in kept.charts]


def at_size(kept: RunDetail, n_rules: int) -> RuleBase:
    documents = zlib.decompress(kept.sizes).split(b"\n")
    return RuleBase.from_json(documents[kept.size_choices.index(n_rules)])
