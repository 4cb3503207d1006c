"""A p-value as verdicts, reports and pages write it."""

from fuzzyweb.engine.evaluation.statistics.significance import LEVEL

DASH = "–"


def p_cell(p: float | None) -> str:
    """A p-value for a table, with enough digits to show on which side of the level it is."""
    if p is None:
        return DASH
    if p < 0.001:
        return "< 0.001"
    if round(p, 3) == LEVEL:
        return f"{p:.4f}"
    return f"{p:.2f}" if p >= 0.1 else f"{p:.3f}"


def p_text(p: float) -> str:
    return f"p {p_cell(p)}" if p < 0.001 else f"p = {p_cell(p)}"
