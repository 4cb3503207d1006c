"""What keeps each rule true when it is read alone, however well the rules fit together."""

import numpy as np

from fuzzyweb.engine.methods.compact.search.draft import Draft, Part, rules_of
from fuzzyweb.engine.methods.glm.soundness import MOST_ALIKE

REVERSAL = 0.1  # of a rule's weight: so far the other way it must point without the exceptions


def without_reversals(draft: Draft) -> Draft:
    """Drop each rule of an effect that points the other way only because of the exceptions.

    It would hold for the few rows that they leave, and so be false when it is read alone.
    """
    if not draft.exceptions:
        return draft
    hessian, weights = draft.solution.hessian, draft.solution.weights
    is_effect = np.array([len(rule) < 2 for rule in rules_of(draft.parts)])
    alone = np.zeros(len(weights))
    alone[is_effect] = np.linalg.solve(
        hessian[is_effect][:, is_effect], hessian[is_effect] @ weights
    )
    is_reversed = alone * weights < -REVERSAL * weights**2
    is_reversed[0] = False
    return without_reversals(draft.only(~is_reversed)) if is_reversed.any() else draft


def unsound_exceptions(draft: Draft) -> list[Part]:
    """Those that too few rows match, or that cancel a rule which holds for nearly the same rows."""
    if not draft.exceptions:
        return []
    sample, degrees, weights = draft.sample, draft.degrees, draft.solution.weights
    means = sample.shares @ degrees
    spreads = np.sqrt(np.maximum(sample.shares @ degrees**2 - means**2, 1e-12))
    inputs = [{clause.input for clause in rule} for rule in rules_of(draft.parts)]
    unsound = []
    for part in draft.exceptions:
        at = draft.columns(part).start
        own = degrees[:, at]
        alike = ((own * sample.shares) @ degrees - means[at] * means) / (spreads[at] * spreads)
        opposed = np.flatnonzero((abs(alike) > MOST_ALIKE) & (alike * weights * weights[at] < 0))
        is_cancelled = any(inputs[other] & inputs[at] for other in opposed)
        if is_cancelled or not sample.is_grounded(own):
            unsound.append(part)
    return unsound
