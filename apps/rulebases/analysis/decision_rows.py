"""What each threshold would make of the rows on which a model is judged."""

from typing import NamedTuple

from apps.rulebases.analysis.judged_rows import judged_rows
from apps.rulebases.models import StoredModel
from fuzzyweb.engine import RuleBase
from fuzzyweb.engine.analysis.thresholds import TradeOff


class DecisionRows(NamedTuple):
    trade_off: TradeOff
    name: str  # as it follows their number
    is_held_out: bool


def decision_rows(stored: StoredModel, document: str, model: RuleBase) -> DecisionRows | None:
    """For the stored model or an edit of it in `document`, with the positive class of `model`."""
    if not (found := judged_rows(stored, document)):
        return None
    return DecisionRows(found.judged.trade_off(model.positive), found.name, found.is_held_out)
