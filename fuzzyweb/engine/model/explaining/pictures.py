"""Small pictures as HTML and SVG, for the pages, the report and a notebook.

They need no script and no stylesheet. Their colours are the site's variables where those exist.
"""

from html import escape

import numpy as np

from fuzzyweb.engine.arrays import Floats
from fuzzyweb.engine.model.explaining.effects import Effect, Group
from fuzzyweb.engine.model.explaining.waterfall import Step, Waterfall
from fuzzyweb.engine.model.inference.system import InferenceSystem
from fuzzyweb.engine.model.words import percent

UP, DOWN = "var(--scale-high, #e07b12)", "var(--scale-low, #2f7fd0)"
INK, FAINT = "currentColor", "var(--line-strong, #c8ced9)"
ROWS, MUTED = "var(--line, #e4e7ec)", "var(--muted, #6b7587)"
SERIES = ("#3a50d0", "#dd9100", "#009673", "#d55e00", "#3fa5e0", "#cc6fa5")

THINNEST = 1.0  # the height of a bar that has any row
WIDTH, HEIGHT, LINE_HEIGHT = 280, 96, 17  # of an effect, its curve, and a group of categories
MOST_GROUPS = 12  # of more, only the highest and the lowest are drawn
MOST_LETTERS = 19  # of a group's name
LETTER = 6.2  # the width of one


def effect_picture(model: InferenceSystem, effect: Effect) -> str:
    """An effect over its input's histogram, with the other models' effects faint behind it."""
    body, height = (_curves if effect.variable.scale else _groups)(model, effect)
    return (
        f'<svg class="effect-picture" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" role="img"'
        f' aria-label="The effect of {escape(effect.variable.name)}">{body}</svg>'
    )


def curve_colors(effect: Effect) -> list[str]:
    """For each of its curves. Many classes each have the colour that they have in the charts."""
    labels = effect.labels if len(effect.labels) > 1 else [0]
    return [f"var(--series-{at % 10 + 1}, {SERIES[at % len(SERIES)]})" for at in labels]


def shows_every_name(effect: Effect) -> bool:
    """Whether the picture of an effect of categories has room for each of them."""
    lengths = [len(", ".join(group.names)) for group in effect.groups]
    return len(lengths) <= MOST_GROUPS + 1 and max(lengths) <= MOST_LETTERS


def _curves(model: InferenceSystem, effect: Effect) -> tuple[str, int]:
    rows, is_known = effect.histogram, ~np.isnan(effect.cells)
    ends = {
        push: model.wording.push_words(push) for push in (effect.curves.max(), effect.curves.min())
    }
    left, top = _room("average", *ends.values()), 8
    width = WIDTH - left - (4 if is_known.all() else 46)
    low, high = _extent(effect)
    across = (effect.cells[is_known] - rows.window[0]) / np.ptp(rows.window) * width
    blank_at = width + 25

    def down(pushes: Floats | float) -> Floats:
        return HEIGHT * (high - np.clip(pushes, low, high)) / (high - low)

    def drawn(curves: Floats, thickness: float) -> str:
        return "".join(
            _stroke(_line(across, down(curve[is_known])), color, thickness)
            + "".join(_dot(blank_at, y, color, 1.7 * thickness) for y in down(curve[~is_known]))
            for curve, color in zip(curves, curve_colors(effect), strict=True)
        )

    tallest = 1.6 * max(rows.heights().max(), rows.n_blank) or 1
    bars = bars_path(rows.heights() / tallest, width, HEIGHT)
    bars += bar_path(blank_at - 5, 10, rows.n_blank / tallest, HEIGHT)
    parts = [_fill(bars, ROWS), _stroke(f"M0 {HEIGHT}h{width}", FAINT, 1)]
    parts.append(_stroke(f"M0 {down(0):.1f}H{WIDTH - left}", FAINT, 1, dashes="3 3"))
    parts.append(_text(-5, down(0), "average", "end"))
    for push, figure in ends.items():
        if abs(down(push) - down(0)) >= 11:
            parts.append(_text(-5, down(push), figure, "end", INK))
    parts += [f'<g opacity="0.25">{drawn(curves, 1)}</g>' for curves in effect.others]
    parts.append(drawn(effect.curves, 2.25))
    parts += [_text(0, HEIGHT + 10, rows.ends[0]), _text(width, HEIGHT + 10, rows.ends[1], "end")]
    if effect.variable.usual_cells:
        at = (effect.variable.fill - rows.window[0]) / np.ptp(rows.window) * width
        words = effect.variable.cell_words(effect.variable.fill)
        room = [LETTER * (len(end) + len(words) / 2 + 1) for end in rows.ends]
        if room[0] < at < width - room[1] and words not in rows.ends:
            parts.append(_stroke(f"M{at:.1f} {HEIGHT}v3", FAINT, 1))
            parts.append(_text(at, HEIGHT + 10, words, "middle"))
    if not is_known.all():
        parts.append(_text(blank_at, HEIGHT + 10, "missing", "middle"))
    return f'<g transform="translate({left} {top})">{"".join(parts)}</g>', top + HEIGHT + 17


def _groups(model: InferenceSystem, effect: Effect) -> tuple[str, int]:
    """A line for each group: its names, its effect, and its share of the rows as a grey bar."""
    groups: list[Group | None] = [*effect.groups]
    if (n_hidden := len(groups) - MOST_GROUPS) > 1:
        figures = [effect.curves[0, group.places[0]] for group in effect.groups]
        by_figure = [groups[at] for at in np.argsort(np.negative(figures), kind="stable")]
        groups = [*by_figure[: MOST_GROUPS // 2], None, *by_figure[-MOST_GROUPS // 2 :]]
    is_one = len(effect.labels) == 1
    names = [_name(effect, each) if each else f"{n_hidden:,} groups between" for each in groups]
    left = _room(*names)
    extremes = map(model.wording.push_words, (effect.curves.min(), effect.curves.max()))
    width = max(WIDTH - left - 34 - is_one * _room("× 0.999", *extremes), 30)
    low, high = _extent(effect)

    def across(push: float) -> float:
        return left + width * (min(max(push, low), high) - low) / (high - low)

    height = LINE_HEIGHT * len(groups)
    parts = [_stroke(f"M{across(0):.1f} 0v{height}", FAINT, 1, dashes="3 3")]
    for line, (group, name) in enumerate(zip(groups, names, strict=True)):
        y = LINE_HEIGHT * (line + 0.5)
        parts.append(_text(left - 8, y, name, "end", INK if group else MUTED))
        if group is None:
            continue
        counts = np.append(effect.histogram.counts, 1)[group.places] + 1e-9
        for at, color in enumerate(curve_colors(effect)):
            for curves in effect.others:
                x = across(curves[at, group.places] @ counts / counts.sum())
                parts.append(f'<g opacity="0.3">{_stroke(f"M{x:.1f} {y - 6}v12", color, 1)}</g>')
            push = effect.curves[at, group.places[0]]
            if is_one:
                parts.append(_stroke(f"M{across(0):.1f} {y}H{across(push):.1f}", color, 2))
                parts.append(_text(WIDTH - 34, y, model.wording.push_words(push), "end", INK))
            parts.append(_dot(across(push), y, color, 3.25))
        if group.share >= 0:
            size = 28 * group.share
            parts.append(_fill(f"M{WIDTH} {y - 7}h-{size:.1f}v14h{size:.1f}z", ROWS))
            share = percent(round(group.share, 2)) if group.share >= 0.005 else "<1%"
            parts.append(_text(WIDTH - 1, y, share, "end"))
    parts.append(_text(across(0), height + 7, "average", "middle"))
    parts.append(
        _text(WIDTH - 1, height + 7, "rows" if effect.histogram.counts.any() else "", "end")
    )
    return "".join(parts), height + 14


def _room(*labels: str) -> int:
    """The width of a column of labels, with its gap."""
    return round(LETTER * min(max(map(len, labels)), MOST_LETTERS - 1)) + 8


def _extent(effect: Effect) -> tuple[float, float]:
    """It has room for the other models' curves, unless they would squeeze its own flat."""
    low, high = min(effect.curves.min(), 0), max(effect.curves.max(), 0)
    room, every = (high - low) / 2, np.array([effect.curves, *effect.others])
    if not room:
        return -(reach := np.abs(every).max() or 1), reach
    return np.clip(every.min(), low - room, low), np.clip(every.max(), high, high + room)


def _name(effect: Effect, group: Group) -> str:
    """As many of its categories as fit, or else their number. The rules beside it have them all."""
    names = group.names
    tries = [", ".join(names)]
    if effect.variable.is_ordered and len(names) > 2:
        tries.append(f"{names[0]} to {names[-1]}")
    for count in reversed(range(1, min(len(names), 5))):
        tries.append(f"{', '.join(names[:count])} & {len(names) - count:,} more")
    half = MOST_LETTERS // 2  # Names that start alike often differ at their ends.
    cut = f"{len(names):,} categories" if names[1:] else f"{names[0][:half]}…{names[0][-half:]}"
    return next((each for each in tries if len(each) <= MOST_LETTERS), cut)


def bars_path(shares: Floats, width: float, height: float) -> str:
    """Bars side by side, each as high as its share of `height`."""
    step = width / len(shares)
    gap = min(step / 5, 3)
    return "".join(
        bar_path(at * step + gap / 2, step - gap, share, height) for at, share in enumerate(shares)
    )


def bar_path(left: float, width: float, share: float, height: float) -> str:
    if share < 1e-9:
        return ""
    return f"M{left:.1f} {height}v-{max(THINNEST, share * height):.1f}h{width:.1f}V{height}z"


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


def _line(across: Floats, down: Floats) -> str:
    """Points that lie on a straight piece are left out."""
    turns = np.abs(np.diff(np.arctan2(np.diff(down), np.diff(across)))) > 1e-4
    points = np.column_stack([across, down])[np.r_[True, turns, True]]
    return "M" + "L".join(dict.fromkeys(f"{x:.1f} {y:.1f}" for x, y in points))


def _dot(x: float, y: float, color: str, radius: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:g}" style="fill: {color}"/>'


def _text(
    x: float, y: float | Floats, words: str, anchor: str = "start", color: str = MUTED
) -> str:
    place = f'x="{x:.1f}" y="{y + 3.5:.1f}" text-anchor="{anchor}"'
    return f'<text {place} font-size="10.5" style="fill: {color}">{escape(words)}</text>'


def _stroke(path: str, color: str, width: float, dashes: str = "none") -> str:
    style = f"fill: none; stroke: {color}; stroke-width: {width}; stroke-dasharray: {dashes}"
    return f'<path style="{style}" vector-effect="non-scaling-stroke" d="{path}"/>'
