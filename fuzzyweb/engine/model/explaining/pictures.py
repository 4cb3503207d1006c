"""Small pictures as HTML and SVG, for the pages, the report and a notebook.

They need no script and no stylesheet. Their colours are the site's variables where those exist.
"""

from html import escape

from fuzzyweb.engine.model.explaining.waterfall import Step, Waterfall

UP, DOWN = "var(--scale-high, #e07b12)", "var(--scale-low, #2f7fd0)"
INK, FAINT = "currentColor", "var(--line-strong, #c8ced9)"


def waterfall_table(waterfall: Waterfall) -> str:
    """A row for each step, with a bar that starts where the one before it ended."""
    levels = [step.after for step in waterfall.steps]
    window = min(levels), max(levels)
    changes, results = escape(waterfall.changes), escape(waterfall.results)
    rows = (
        f'<tr class="{"" if step.change else "frame"}"><th scope="row">{escape(step.title)}</th>'
        f'<td class="number">{escape(step.change)}</td>'
        f'<td class="step">{_step_bar(step, window, levels[0])}</td>'
        f'<td class="number">{escape(step.result)}</td></tr>'
        for step in waterfall.steps
    )
    return (
        f'<table class="table waterfall"><thead><tr><td></td><th class="number">{changes}</th>'
        f'<td></td><th class="number">{results if results != changes else "So far"}</th></tr>'
        f"</thead><tbody>{''.join(rows)}</tbody></table>"
    )


def _step_bar(step: Step, window: tuple[float, float], origin: float) -> str:
    low, high = window
    before, after, first = (
        100 * (level - low) / (high - low) if high > low else 50
        for level in (step.before, step.after, origin)
    )
    if after == before:
        bar = _stroke(f"M{after:.2f} 3v14", FAINT if step.change else INK, 2.5)
    else:
        color, width = UP if after > before else DOWN, max(abs(after - before), 0.4)
        bar = _fill(f"M{min(before, after):.2f} 4h{width:.2f}v12h-{width:.2f}z", color)
    return (
        '<svg viewBox="-1 0 102 20" width="200" height="20" preserveAspectRatio="none"'
        f' aria-hidden="true">{_stroke(f"M{first:.2f} 0v20", FAINT, 1)}{bar}</svg>'
    )


def _fill(path: str, color: str) -> str:
    return f'<path style="fill: {color}" d="{path}"/>'


def _stroke(path: str, color: str, width: float) -> str:
    style = f"fill: none; stroke: {color}; stroke-width: {width}; stroke-linejoin: round"
    return f'<path style="{style}" vector-effect="non-scaling-stroke" d="{path}"/>'
