"""One query for SQLite and PostgreSQL. For each row, a subquery makes a table of the rules."""

from collections.abc import Iterator, Sequence

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formats.code import sql_cells, sql_centroid
from fuzzyweb.engine.model.formats.code.lowering import lower
from fuzzyweb.engine.model.formats.code.printer import (
    ATOM,
    BINDING,
    COMPARISON,
    INFIX,
    SUM,
    Printer,
    paragraph,
)
from fuzzyweb.engine.model.formats.code.program import (
    Cell,
    Centroid,
    Node,
    Operation,
    Program,
    Total,
    Variable,
    layers,
    variables_in,
    walk,
)
from fuzzyweb.engine.model.formats.code.sql_cells import double, identifier, text
from fuzzyweb.engine.model.formats.names import comment
from fuzzyweb.engine.model.inference.system import InferenceSystem

MOST_COLUMNS = 1600  # PostgreSQL allows 1,664 in a SELECT
NAME_BYTES = 63
MOST_COMPARED = 4  # names whose minimum or maximum is a CASE; more of them make a subquery
# PostgreSQL raises an error where a number underflows, so one below about 1e-290 becomes 0.
LEAST_LOGARITHM, LEAST_DEGREE = -666, 1e-290
FIELD = 25  # letters, which hold any number

QUERY = """\
-- A fuzzy rule model, exported by fuzzyweb, for SQLite 3.35 or PostgreSQL 12 and newer.
{title}
-- It reads a table or view named data. For another, write: FROM your_table AS data
WITH {definitions},
answered AS MATERIALIZED (SELECT data.*, (
  WITH {degrees}
  SELECT (
    WITH rules (degree, weight, bin, amount) AS (VALUES
{rules}
    ),
    bins AS MATERIALIZED (
      SELECT bin, {aggregate}(degree * (weight * amount)) AS total,
        sum(degree * abs(weight)) AS strength
      FROM rules WHERE degree > {least_degree} AND weight <> 0 GROUP BY bin
    ),
    {conclusions}
  ) FROM degrees
) AS {subquery_column} FROM data
-- If the table has this column already, the name is ambiguous here: drop or rename the old one.
CROSS JOIN (SELECT 1 AS {subquery_column}) AS new_column WHERE {subquery_column} = 1)
SELECT *,
  {columns}
FROM answered AS data;
"""

# A series for exp(x / 2 ^ 16), squared 16 times.
PLAIN_EXP = """(
        WITH RECURSIVE exponential (squarings, y) AS (
          SELECT 0, 1 + x * (1 + x / 2 * (1 + x / 3 * (1 + x / 4 * (1 + x / 5))))
          FROM (SELECT ({power}) / 65536 AS x) AS reduced
          UNION ALL SELECT squarings + 1, y * y FROM exponential WHERE squarings < 16
        ) SELECT y FROM exponential WHERE squarings = 16
      )"""


class SqlPrinter(Printer):
    """Null stands for NaN: a comparison with it fails, and arithmetic passes it on."""

    binding = BINDING | {"where": ATOM, "isnan": COMPARISON}
    infix = INFIX | {"equal": "="}
    prefix = {"negative": "-", "logical_not": "NOT "}
    functions = {"absolute": "abs", "log": "ln"}

    def __init__(self) -> None:
        self.may_call_exp = True
        self._faint: set[Variable] = set()

    def column(self, variable: Variable) -> str:
        """Define a variable. This must come before any formula that reads it."""
        if self._may_be_faint(variable.value):
            self._faint.add(variable)
        return f"{double(self.formula(variable.value))} AS {variable.name}"

    def operation(self, name: str, operands: Sequence[Node]) -> str:
        if name == "isnan":
            return f"{self.operand(operands[0], SUM)} IS NULL"
        if name == "exp":
            power = self.formula(operands[0])
            value = f"exp({power})" if self.may_call_exp else PLAIN_EXP.format(power=power)
            return f"CASE WHEN {power} < {LEAST_LOGARITHM} THEN 0 ELSE {value} END"
        if name in ("minimum", "maximum"):
            return self._extreme(name[:3], operands)
        plain = super().operation(name, operands)
        varying = [each for each in operands if not isinstance(each, int | float)]
        if name == "multiply" and len(varying) > 1 and any(map(self._may_be_faint, varying)):
            logarithm = " + ".join(f"ln(abs({self.formula(each)}) + 1e-300)" for each in varying)
            return f"CASE WHEN {logarithm} < {LEAST_LOGARITHM} THEN 0 ELSE {plain} END"
        return plain

    def cell(self, cell: Cell) -> str:
        return sql_cells.cell(cell.input)

    def total(self, bin: int) -> str:
        return f"total_{bin}"

    def centroid(self, centroid: Centroid) -> str:
        return sql_centroid.balance_point(centroid)

    def choice(self, branches: Sequence[tuple[Node, Node]], otherwise: Node) -> str:
        cases = (f"WHEN {self.formula(test)} THEN {self.formula(then)}" for test, then in branches)
        return f"CASE {' '.join(cases)} ELSE {self.formula(otherwise)} END"

    def is_among(self, value: str, options: Sequence[Node]) -> str:
        return f"{value} IN ({', '.join(map(str, options))})"

    def _extreme(self, function: str, operands: Sequence[Node]) -> str:
        """The two databases share no function for the "min" or "max" of several columns."""
        values = [self.formula(each) for each in operands]
        if len(values) > MOST_COMPARED or any(isinstance(each, Operation) for each in operands):
            rows = ", ".join(f"({value})" for value in values)
            return f"(WITH parts (part) AS (VALUES {rows}) SELECT {function}(part) FROM parts)"
        beats = " <= " if function == "min" else " >= "
        cases = [
            f"WHEN {' AND '.join(value + beats + other for other in values[place:])} THEN {value}"
            for place, value in enumerate(values[:-1], 1)
        ]
        return f"CASE {' '.join(cases)} ELSE {values[-1]} END"

    def _may_be_faint(self, node: Node | None) -> bool:
        """Only an exponential comes near enough to 0 for a product to underflow."""
        return any(
            each.name == "exp" if isinstance(each, Operation) else each in self._faint
            for each in walk(node)
        )


def obstacle(model: InferenceSystem) -> str | None:
    """Why no query can express `model`, if none can."""
    inputs = [model.variables[index] for index in model.used_variables]
    seen: dict[bytes, str] = {}
    for name in (variable.name for variable in inputs):
        if (twin := seen.setdefault(name.encode().lower()[:NAME_BYTES], name)) != name:
            return (
                f"A database cannot tell the columns “{twin}” and “{name}” apart: SQLite ignores"
                f" letter case, and PostgreSQL keeps the first {NAME_BYTES} bytes."
            )
    words = (word for variable in inputs for word in (variable.name, *variable.term_names))
    if any("\0" in word for word in (*words, *model.classes)):
        return "A name or label holds a null character, which SQL cannot write."
    if _most_parts(model) > MOST_COLUMNS and _widest_step(model) > MOST_COLUMNS:
        return f"The rules have more than {MOST_COLUMNS:,} different parts, too many for a query."
    return None


def _most_parts(model: InferenceSystem) -> int:
    """A bound on the columns of any step, which spares most models the lowering."""
    antecedents = [rule.antecedent for rule in model.rules]
    conditions = {each for antecedent in antecedents for each in antecedent.conditions}
    inner = (len(each.conditions) * each.depth for each in antecedents if each.conjuncts is None)
    return 2 * len(model.used_inputs) + len(conditions) + sum(inner)


def _widest_step(model: InferenceSystem) -> int:
    steps = _steps(lower(model, has_functions=False).rule_values)
    return max((len(kept) + len(new) for kept, new in steps), default=0)


def as_sql(model: InferenceSystem) -> str:
    """A query that adds the answers of `model` to the rows of a table named data."""
    if reason := obstacle(model):
        raise InputError(reason)
    program, printer = lower(model, has_functions=False), SqlPrinter()
    definitions = sql_cells.definitions()
    requirements = sql_cells.requirements(model.variables[at] for at in model.used_variables)
    if program.centroid:
        definitions.append(sql_centroid.definitions(program.centroid, printer.formula))
    degrees = _degrees(program, printer)
    rules = [
        f"      {comment('--', rule.sentence)}\n      ({printer.formula(rule.degree)},"
        f" {rule.weight!r}, {rule.bin}, {printer.formula(rule.amount)})"
        for rule in program.rules
    ]
    printer.may_call_exp = False  # so that only curved terms need SQLite's mathematical functions
    columns = _class_columns(program) if program.classes else _number_columns(program, printer)
    return QUERY.format(
        title="\n".join(paragraph("--", each) for each in (program.title, *requirements)),
        definitions=",\n".join(definitions),
        degrees=degrees,
        rules=",\n".join(rules) or f"      ({double('0')}, 0, 0, 0)",
        aggregate="max" if program.keeps_largest else "sum",
        least_degree=LEAST_DEGREE,
        conclusions=_conclusions(program, printer),
        subquery_column="packed_results" if program.classes else "rules_answer",
        columns=",\n  ".join(columns),
    )


def _steps(nodes: Sequence[Node]) -> list[tuple[list[Variable], list[Variable]]]:
    """For each layer of variables: the earlier ones that are still needed, and its own."""
    needed = dict.fromkeys(variable for node in nodes for variable in variables_in(node))
    steps = []
    for layer in reversed(layers(nodes)):
        for variable in layer:
            del needed[variable]
        steps.append((list(needed), layer))
        needed |= dict.fromkeys(each for variable in layer for each in variables_in(variable.value))
    return steps[::-1]


def _table(name: str, columns: Sequence[str], source: str, indent: str) -> str:
    listed = f",\n{indent}  ".join(columns)
    return f"{name} AS MATERIALIZED (SELECT\n{indent}  {listed}\n{indent}{source})"


def _degrees(program: Program, printer: SqlPrinter) -> str:
    """Tables of one row: the cells, then the conditions, then the inner parts of rules."""
    steps, tables, source = _steps(program.rule_values), [], ""
    for place, (kept, new) in enumerate(steps, 1):
        name = "degrees" if place == len(steps) else f"step_{place}"
        columns = [", ".join(each.name for each in kept)] if kept else []
        tables.append(_table(name, [*columns, *map(printer.column, new)], source, "  "))
        source = f"FROM {name}"
    return ",\n  ".join(tables) or "degrees AS (SELECT 1 AS nothing_to_read)"


def _select(start: Sequence[str], source: str, nodes: Sequence[Node], printer: SqlPrinter) -> str:
    """Tables of one row that add each variable of these nodes to the `start`, ending in `known`."""
    tables, groups = [], [start, *(["*", *map(printer.column, each)] for each in layers(nodes))]
    for place, columns in enumerate(groups, 1):
        name = "known" if place == len(groups) else f"known_{place}"
        tables.append(_table(name, columns, source, "    "))
        source = f"FROM {name}"
    return ",\n    ".join(tables)


def _conclusions(program: Program, printer: SqlPrinter) -> str:
    """From the bins to the answer, which is null where no rule fires, and the chances."""
    nodes = [program.answer, program.covered, *program.chances]
    formulas = [*nodes, *(variable.value for layer in layers(nodes) for variable in layer)]
    bins = {each.bin for node in formulas for each in walk(node) if isinstance(each, Total)}
    totals = [
        f"coalesce(sum(total) FILTER (WHERE bin = {bin}), 0) AS {printer.total(bin)}"
        for bin in sorted(bins)
    ]
    tables = _select(
        [*totals, "coalesce(sum(strength), 0) AS strength"], "FROM bins", nodes, printer
    )
    answer = f"WHEN {printer.formula(program.covered)} THEN {printer.formula(program.answer)}"
    if not program.classes:
        return f"{tables}\n    SELECT CASE {answer} END FROM known"
    fields = [f"CASE {answer} ELSE -1 END", *map(printer.formula, program.chances)]
    padded = (f"substr(CAST({each} AS TEXT) || '{' ' * FIELD}', 1, {FIELD})" for each in fields)
    packed = "\n      || ".join(padded)
    note = "-- A subquery gives one value, so the class and the chances are packed into a text."
    return f"{tables}\n    {note}\n    SELECT {packed}\n    FROM known"


def _class_columns(program: Program) -> Iterator[str]:
    def field(place: int) -> str:
        return double(f"substr(packed_results, {1 + place * FIELD}, {FIELD})")

    labels = " ".join(f"WHEN {at} THEN {text(label)}" for at, label in enumerate(program.classes))
    default = text(program.classes[int(program.default_answer)])
    yield f"CASE {field(0)} {labels} END AS rules_answer"
    yield f"CASE {field(0)} {labels} ELSE {default} END AS prediction"
    yield f"{field(0)} >= 0 AS covered"
    for place, label in enumerate(program.classes, 1):
        yield f"{field(place)} AS {identifier(f'chance_{label}')}"


def _number_columns(program: Program, printer: SqlPrinter) -> Iterator[str]:
    prediction = f"coalesce(rules_answer, {printer.number(program.default_answer)})"
    if program.exposure is not None:
        tables = _select(["1 AS one"], "", [program.exposure], printer)
        exposure = printer.formula(program.exposure)
        prediction += f" * (\n    WITH {tables}\n    SELECT {exposure} FROM known\n  )"
    yield f"{prediction} AS prediction"
    yield "rules_answer IS NOT NULL AS covered"
    for name, bound in zip(("lower", "upper"), program.interval, strict=False):
        tables = _select([f"{prediction} AS answer"], "", [bound], printer)
        yield f"(\n    WITH {tables}\n    SELECT {printer.formula(bound)} FROM known\n  ) AS {name}"
