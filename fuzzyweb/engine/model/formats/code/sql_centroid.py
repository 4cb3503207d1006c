"""The centroid's integral in SQL, as the engine takes it: exactly, over straight pieces.

Each piece carries the lines of all terms as columns, since neither database plans a join by piece
well inside a subquery. Each 1e-100 drops what is too faint to matter, since PostgreSQL raises an
error on underflow.
"""

from collections.abc import Callable

from fuzzyweb.engine.model.formats.code.printer import filled_lines
from fuzzyweb.engine.model.formats.code.program import Centroid, Node
from fuzzyweb.engine.model.formats.code.sql_cells import double
from fuzzyweb.engine.model.formats.names import comment

PIECES = """\
-- Between these points, each output term is taken as a straight line.
edges (x) AS (VALUES
{edges}
),
-- Two Gauss points are exact on a straight line.
shares (share) AS (VALUES (0.21132486540518713), (0.7886751345948129)),
output_degrees AS MATERIALIZED (
  SELECT piece, width, share,
{degrees}
  FROM (
    SELECT x AS piece, width, share, x + share * width AS x
    FROM (SELECT x, lead(x) OVER (ORDER BY x) - x AS width FROM edges) AS widths, shares
    WHERE width > 0
  ) AS points
),
pieces AS MATERIALIZED (
  SELECT piece, width,
{lines}
  FROM output_degrees GROUP BY piece, width
),
term_of_bin (bin, term) AS (VALUES
{term_of_bin}
)"""

LINE = """\
    coalesce(sum(y_{term} * (2 - 3 * share)) FILTER (WHERE y_{term} > 1e-100), 0) AS start_{term},
    coalesce(sum(y_{term} * (6 * share - 3)) FILTER (WHERE y_{term} > 1e-100), 0) AS rise_{term}"""

BALANCE_POINT = """(
      WITH heights AS MATERIALIZED (
        SELECT bin, term, {shape} AS shape, {implication}
        FROM (SELECT *, max(total) OVER () AS highest FROM bins) AS totals
        JOIN term_of_bin USING (bin) WHERE total / highest > 1e-100
      ),
      -- The outline bends only where a line meets another one, or a ceiling.
      pairs AS (
        SELECT pieces.*, a.shape, a.bin = b.bin AND is_line = 1 AS is_itself,
          a.scale * {a_start}
            - CASE is_line WHEN 1 THEN b.scale * {b_start} ELSE b.ceiling END AS gap,
          a.scale * {a_rise}
            - is_line * b.scale * {b_rise} AS widening
        FROM pieces CROSS JOIN heights a JOIN heights b USING (shape)
          CROSS JOIN (SELECT 0 AS is_line UNION ALL SELECT 1) AS kinds
        WHERE is_line = 0 OR a.bin <= b.bin
      ),
      bends AS (
        SELECT *, CASE WHEN is_itself THEN 0 ELSE -gap / widening END AS t
        FROM pairs WHERE is_itself OR (gap < 0) <> (gap + widening < 0)
      ),
      stretches AS (
        SELECT *, coalesce(lead(t) OVER (PARTITION BY shape, piece ORDER BY t), 1) - t AS length
        FROM bends WHERE t = 0 OR t > 1e-12
      ),
      points AS (
        SELECT shape, piece, width, length, t + share * length AS t, ceiling, unit,
          scale * ({a_start}
            + (t + share * length) * {a_rise}) AS y
        FROM stretches JOIN heights a USING (shape) CROSS JOIN shares WHERE length > 0
      ),
      outline AS (
        SELECT piece + t * width AS x, length * width AS width,
          max(CASE WHEN y < ceiling THEN y ELSE ceiling END / unit) AS y
        FROM points GROUP BY shape, piece, t, length, width
      )
      SELECT {low} + sum(y * width * (x - {low})) / sum(y * width) FROM outline WHERE y > 1e-100
    )"""

CUT = "1.0 AS scale, total AS ceiling, highest AS unit"
SCALED = "total / highest AS scale, 2.0 AS ceiling, 1.0 AS unit"


def definitions(centroid: Centroid, formula: Callable[[Node], str]) -> str:
    """The tables that `balance_point` refers to, which are the same for every row."""
    degrees = (
        f"    {comment('--', name)}\n    {double(formula(degree))} AS y_{term}"
        for term, (name, degree) in enumerate(centroid.terms)
    )
    first, *others = map(repr, centroid.edges)
    return PIECES.format(
        edges=filled_lines((f"({edge})" for edge in (double(first), *others)), "  "),
        degrees=",\n".join(degrees),
        lines=",\n".join(LINE.format(term=term) for term in range(len(centroid.terms))),
        term_of_bin=filled_lines(map(str, enumerate(centroid.term_of_bin)), "  "),
    )


def balance_point(centroid: Centroid) -> str:
    """A subquery on the table `bins`, which gives null if there is no area."""

    def own(table: str, column: str) -> str:
        cases = (f"WHEN {term} THEN {column}_{term}" for term in range(len(centroid.terms)))
        return f"CASE {table}.term {' '.join(cases)} END"

    return BALANCE_POINT.format(
        shape="bin" if centroid.is_summed else "0",
        implication=CUT if centroid.is_cut else SCALED,
        low=f"({centroid.edges[0]!r})",
        **{f"{t}_{column}": own(t, column) for t in "ab" for column in ("start", "rise")},
    )
