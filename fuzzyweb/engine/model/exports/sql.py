"""One query for SQLite and PostgreSQL. For each row, a subquery makes a table of the rules."""

from collections import defaultdict
from collections.abc import Iterable

from fuzzyweb.engine.model import wording
from fuzzyweb.engine.model.exports import common, sql_cells
from fuzzyweb.engine.model.exports.common import Names, comment
from fuzzyweb.engine.model.exports.sql_cells import double, real, text
from fuzzyweb.engine.model.rule_base import RuleBase
from fuzzyweb.engine.model.rules import Antecedent, Condition, Join, depth

MOST_COLUMNS = 1600  # PostgreSQL allows 1,664 in a SELECT
NAME_BYTES = 63

QUERY = """\
-- A fuzzy rule model, exported by fuzzyweb, for SQLite 3.35 or PostgreSQL 12 and newer.
{title}
-- It reads a table or view named data. For another, write: FROM your_table AS data
WITH blanks (word) AS (VALUES {blanks}),
answered AS MATERIALIZED (SELECT data.*, (
  WITH {steps}
  SELECT (
    WITH rules (degree, weight, conclusion) AS (VALUES
{rules}
    ),
    fired AS MATERIALIZED (
      SELECT degree * weight AS strength, conclusion FROM rules WHERE degree > 0 AND weight <> 0
    ){reasoning}
  ) FROM {last_step}
) AS rules_answer FROM data)
SELECT *, coalesce(rules_answer, {otherwise}) AS prediction, rules_answer IS NOT NULL AS covered
FROM answered;
"""

REASONING = {
    "weighted_average": """
    SELECT sum(strength * conclusion) / sum(strength) FROM fired""",
    "weighted_sum": """
    SELECT {base} + sum(strength) FROM fired""",
    "single_winner": """,
    classes (place, label) AS (VALUES {classes})
    SELECT label FROM fired JOIN classes ON place = conclusion
    ORDER BY strength DESC, place LIMIT 1""",
    "weighted_vote": """,
    classes (place, label, base) AS (VALUES {classes})
    SELECT label FROM classes LEFT JOIN fired ON place = conclusion
    WHERE EXISTS (SELECT 1 FROM fired) GROUP BY place, label, base
    ORDER BY base + coalesce(sum(strength), 0) DESC, place LIMIT 1""",
    "centroid": """,
    terms (place, a, b, c) AS (VALUES {terms}),
    cut AS MATERIALIZED (
      SELECT a, b, c, max(strength) AS height FROM terms JOIN fired ON place = conclusion
      GROUP BY place, a, b, c
    ),
    sides (foot, run) AS (SELECT a, b - a FROM cut UNION ALL SELECT c, b - c FROM cut),
    -- The outline bends only where a side meets the ground, a cut or another side.
    bends (x) AS (
      SELECT {low} UNION SELECT {high} UNION SELECT foot FROM sides
      UNION SELECT foot + height * run FROM sides, cut
      UNION SELECT s.foot + s.run * (t.foot - s.foot) / nullif(s.run - t.run, 0)
        FROM sides s, sides t
    ),
    pieces AS (
      SELECT x, lead(x) OVER (ORDER BY x) - x AS width FROM bends WHERE x BETWEEN {low} AND {high}
    ),
    -- Two Gauss points integrate a straight piece exactly.
    shares (share) AS (VALUES (0.21132486540518713), (0.7886751345948129)),
    slopes AS (
      SELECT x + share * width AS x, width, x AS piece, share FROM pieces, shares WHERE width > 0
    ),
    degrees AS (
      SELECT piece, share, x, width, height,
        CASE WHEN x < b THEN (x - a) / (b - a) ELSE (c - x) / (c - b) END AS y
      FROM slopes JOIN cut ON a < x AND x < c
    ),
    outline AS (
      SELECT x, width * max(CASE WHEN y < height THEN y ELSE height END) AS area
      FROM degrees GROUP BY piece, share, x, width
    ),
    centroid AS (SELECT {low} + sum(area * (x - {low})) / nullif(sum(area), 0) AS x FROM outline)
    SELECT {answer} FROM centroid""",
}


def obstacle(model: RuleBase) -> str | None:
    names = [model.inputs[index].name for index in common.used_inputs(model)]
    seen: dict[bytes, str] = {}
    for name in names:
        if (twin := seen.setdefault(name.encode().lower()[:NAME_BYTES], name)) != name:
            return (
                f"A database cannot tell the columns “{twin}” and “{name}” apart: SQLite ignores"
                f" letter case, and PostgreSQL keeps the first {NAME_BYTES} bytes."
            )
    labels = (
        label for index in common.used_inputs(model) for label in model.inputs[index].term_names
    )
    if any("\0" in word for word in (*names, *labels, *model.classes)):
        return "A name or label holds a null character, which SQL cannot write."
    if len(common.used_conditions(model)) + len(_inner_joins(model)) > MOST_COLUMNS:
        return f"The rules have more than {MOST_COLUMNS:,} different parts, too many for a query."
    return None


def as_sql(original: RuleBase) -> str:
    model = common.without_threshold(original)
    conditions = common.condition_names(model, Names())
    names: dict[Antecedent, str] = {part: f'"{name}"' for part, name in conditions.items()}
    names |= {join: f'"part {place}"' for place, join in enumerate(_inner_joins(model), 1)}
    joiner, steps, fallback = _Joiner(model, names), _steps(model, names), model.fallback
    rows = [
        f"      {comment('--', wording.sentence(original, written))}\n"
        f"      ({joiner(rule.antecedent)}, {rule.weight!r}, {common.conclusion(model, rule)!r})"
        for rule, written in zip(*map(common.enabled_rules, (model, original)), strict=True)
    ]
    return QUERY.format(
        title=comment("--", common.title(original)),
        blanks=sql_cells.blanks(),
        steps=",\n  ".join(steps),
        last_step=f"step_{len(steps)}",
        rules=",\n".join(rows) or f"      ({double('0')}, 0, 0)",
        reasoning=_reasoning(model),
        otherwise=text(model.classes[int(fallback)]) if model.classes else real(fallback),
    )


class _Joiner:
    """Writes an antecedent's degree in terms of the columns that hold its parts."""

    def __init__(self, model: RuleBase, names: dict[Antecedent, str]) -> None:
        self.names, self.multiplies = names, model.conjunction == "product"
        self.may_underflow = common.has_gaussians(model)

    def __call__(self, antecedent: Antecedent) -> str:
        if isinstance(antecedent, Condition):
            return self.names[antecedent]
        parts = [self.names[part] for part in antecedent.parts]
        if len(parts) < 2:
            return parts[0] if parts else double("1")
        if antecedent.operator == "and" and self.multiplies:
            return sql_cells.product(parts, self.may_underflow)
        return sql_cells.extreme("min" if antecedent.operator == "and" else "max", parts)


def _inner_joins(model: RuleBase) -> list[Join]:
    """The joins inside other joins. Each gets a column, since SQLite's parser cannot nest far."""
    found: dict[Join, None] = {}
    pending = [rule.antecedent for rule in common.enabled_rules(model)]
    while pending:
        inner = [part for part in getattr(pending.pop(), "parts", ()) if isinstance(part, Join)]
        found |= dict.fromkeys(inner)
        pending += inner
    return list(found)


def _steps(model: RuleBase, names: dict[Antecedent, str]) -> list[str]:
    """Tables of one row: the cells, their degrees, and then the inner joins, deepest first."""
    cells = [f"{sql_cells.cell(model.inputs[i])} AS x{i + 1}" for i in common.used_inputs(model)]
    layers, joiner = defaultdict(list), _Joiner(model, names)
    for part, name in names.items():
        if isinstance(part, Condition):
            value = sql_cells.degree(model.inputs[part.input], part.terms, f"x{part.input + 1}")
        else:
            value = joiner(part)
        layers[depth(part)].append(f"{value} AS {name}")
    steps = [_step(1, cells or ["1 AS nothing_to_read"])]
    for level in sorted(layers):
        steps.append(_step(len(steps) + 1, ["*"] * (level > 0) + layers[level]))
    return steps


def _step(place: int, columns: Iterable[str]) -> str:
    source = f"FROM step_{place - 1}" if place > 1 else ""
    listed = ",\n    ".join(columns)
    return f"step_{place} AS MATERIALIZED (SELECT\n    {listed}\n  {source})"


def _reasoning(model: RuleBase) -> str:
    bases = [[real(base)] for base in model.base] or [[]] * len(model.classes)
    labels = ([text(label), *base] for label, base in zip(model.classes, bases, strict=False))
    fields = {"classes": _numbered(labels), "base": real(model.fallback), "answer": "x"}
    if output := model.output:
        corners = ([double(repr(x)) for x in (t.left, t.peak, t.right)] for t in output.terms)
        fields |= {"terms": _numbered(corners)}
        fields |= {"low": double(repr(output.low)), "high": double(repr(output.high))}
    if output and model.classes:
        tests = [
            *(f"x <= {real(border)}" for border in common.class_borders(model)),
            "x IS NOT NULL",
        ]
        cases = (f"WHEN {t} THEN {text(c)}" for t, c in zip(tests, model.classes, strict=True))
        fields["answer"] = f"CASE {' '.join(cases)} END"
    return REASONING[model.reasoning].format(**fields)


def _numbered(rows: Iterable[list[str]]) -> str:
    return ", ".join(f"({place}, {', '.join(row)})" for place, row in enumerate(rows))
