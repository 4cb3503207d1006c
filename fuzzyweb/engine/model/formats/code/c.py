"""One C99 file for a controller. It uses no heap, and no header but math.h."""

import re
import textwrap
from collections.abc import Container, Iterable, Iterator, Sequence

from fuzzyweb.engine.errors import InputError
from fuzzyweb.engine.model.formats.code import c_cells
from fuzzyweb.engine.model.formats.code.lowering import lower
from fuzzyweb.engine.model.formats.code.printer import BINDING, LOGIC, WIDTH, Printer, filled_lines
from fuzzyweb.engine.model.formats.code.program import (
    STRENGTH,
    Cell,
    Centroid,
    Function,
    Node,
    Program,
    layers,
)
from fuzzyweb.engine.model.formats.names import one_line
from fuzzyweb.engine.model.inference.calibration import USUAL_LEVEL
from fuzzyweb.engine.model.inference.system import InferenceSystem

ABOUT = (
    "A fuzzy rule model, exported by fuzzyweb, in C99. It keeps no state and uses no heap. Link it"
    " with -lm, and do not use -ffast-math, which loses NAN."
)
ROW = "const double row[N_INPUTS]"
# What a file may define outside its functions, whatever the model.
FIXED_NAMES = """
    fuzzy_predict fuzzy_covered fuzzy_chances fuzzy_interval fuzzy_classes N_INPUTS N_CLASSES
    Tally add_rule add_up Line next_bend balance_point output_term TERM_OF_BIN EDGES
""".split()  # noqa: SIM905

TALLY = """\
typedef struct {{
    double totals[{n_bins}]; /* of each bin */
    double strength; /* of all rules together */
}} Tally;

static inline void add_rule(Tally *tally, double degree, double weight, int bin, double amount)
{{
    tally->totals[bin] = {total};
    tally->strength += degree * fabs(weight);
}}"""

BALANCE_POINT = """\
typedef struct {{
    double start, rise, ceiling;
}} Line;

/* The first point after t, up to 1, where a line meets another one or a ceiling. */
static double next_bend(const Line lines[], int count, double t)
{{
    double next = 1.0;
    for (int a = 0; a < count; a++) {{
        for (int b = 0; b < 2 * count; b++) {{
            const double start = b < count ? lines[b].start : lines[b - count].ceiling;
            const double closing = lines[a].rise - (b < count ? lines[b].rise : 0.0);
            const double bend = closing != 0.0 ? (start - lines[a].start) / closing : 1.0;
            if (t < bend && bend < next)
                next = bend;
        }}
    }}
    return next;
}}

/* The centroid of the output terms, each raised to its bin's total. NAN if there is no area. */
static double balance_point(const double totals[])
{{
    /* Two Gauss points are exact on a straight line. */
    const double early = 0.21132486540518713, late = 0.7886751345948129;
    enum {{ N_BINS = {n_bins}, BINS_A_SHAPE = {bins_a_shape}, N_PIECES = {n_pieces} }};
    double area = 0.0, moment = 0.0;
    for (int shape = 0; shape < N_BINS; shape += BINS_A_SHAPE) {{
        for (int piece = 0; piece < N_PIECES; piece++) {{
            const double x = EDGES[piece], width = EDGES[piece + 1] - x;
            Line lines[BINS_A_SHAPE];
            int count = 0;
            for (int bin = shape; bin < shape + BINS_A_SHAPE; bin++) {{
                const double total = totals[bin];
                if (total <= 0.0)
                    continue;
                const double first = output_term(TERM_OF_BIN[bin], x + early * width);
                const double second = output_term(TERM_OF_BIN[bin], x + late * width);
                const double rise = (second - first) / (late - early), start = first - early * rise;
                if (first > 0.0 || second > 0.0)
                    lines[count++] = (Line){{{line}}};
            }}
            for (double low = 0.0, high; count > 0 && low < 1.0; low = high) {{
                high = next_bend(lines, count, low);
                for (int point = 0; point < 2; point++) {{
                    const double t = low + (point ? late : early) * (high - low);
                    double y = 0.0;
                    for (int at = 0; at < count; at++)
                        y = fmax(y, fmin(lines[at].start + t * lines[at].rise, lines[at].ceiling));
                    area += y * (high - low) * width;
                    moment += y * (high - low) * width * (x - EDGES[0] + t * width);
                }}
            }}
        }}
    }}
    return area > 0.0 ? EDGES[0] + moment / area : NAN;
}}"""


class CPrinter(Printer):
    binding = BINDING | {"isin": LOGIC}
    prefix = {"negative": "-", "logical_not": "!"}
    functions = {"minimum": "fmin", "maximum": "fmax", "absolute": "fabs"} | {
        name: name for name in ("exp", "log", "isnan")
    }

    def __init__(self, program: Program) -> None:
        self.constants = c_cells.constants(program.inputs)

    def operation(self, name: str, operands: Sequence[Node]) -> str:
        if name not in ("minimum", "maximum"):
            return super().operation(name, operands)
        first, *others = map(self.formula, operands)
        return f"{self.functions[name]}(" * len(others) + first + "".join(f", {o})" for o in others)

    def formula(self, node: Node | None) -> str:
        return "tally.strength" if node is STRENGTH else super().formula(node)

    def cell(self, cell: Cell) -> str:
        return c_cells.cell(cell.input, self.constants[cell.position])

    def total(self, bin: int) -> str:
        return f"tally.totals[{bin}]"

    def centroid(self, centroid: Centroid) -> str:
        return "balance_point(tally.totals)"

    def choice(self, branches: Sequence[tuple[Node, Node]], otherwise: Node) -> str:
        cases = (
            f"{self.operand(test, LOGIC)} ? {self.operand(value, LOGIC)} : "
            for test, value in branches
        )
        return "".join(cases) + self.formula(otherwise)

    def is_among(self, value: str, options: Sequence[Node]) -> str:
        return " || ".join(f"{value} == {option}" for option in options)

    def declarations(self, nodes: Iterable[Node]) -> Iterator[str]:
        for layer in layers(nodes):
            yield from (f"const double {v.name} = {self.formula(v.value)};" for v in layer)


def as_c(model: InferenceSystem, prefix: str | None = None) -> str:
    """The source of a C file that defines `fuzzy_predict` and its relatives for `model`.

    With the `prefix` "pump" they are `pump_predict`, `PUMP_N_INPUTS` and so on.
    """
    if prefix and not re.fullmatch("[A-Za-z][A-Za-z0-9_]{0,29}", prefix):
        raise InputError("A prefix is a letter and up to 29 more letters, digits or underscores.")
    program = lower(model)
    printer, gain = CPrinter(program), "degree * (weight * amount)"
    total = f"tally->totals[bin] + {gain}"
    if program.keeps_largest:
        total = f"fmax(tally->totals[bin], {gain})"
    results = list(_results(program, printer))
    blocks = [
        f"{_comment(ABOUT)}\n{_comment(program.title)}",
        "#include <math.h>",
        *_enumerations(program, printer),
        "\n".join(f"{_comment(summary)}\n{signature};" for signature, summary, _ in results),
        *(_function(function, printer) for function in program.functions),
        TALLY.format(n_bins=program.n_bins, total=total),
        _rules(program, printer),
        *(_centroid(program.centroid, printer) if program.centroid else ()),
        *(_definition(signature, lines) for signature, _, lines in results),
    ]
    source = "\n\n".join(blocks) + "\n"
    if not prefix:
        return source
    names = {*FIXED_NAMES, *printer.constants, *(each.name for each in program.functions)}
    return _prefixed(source, names, prefix.rstrip("_"))


def _prefixed(source: str, names: Container[str], prefix: str) -> str:
    """The source with these names changed. Users' words, in strings and comments, stay."""

    def renamed(token: re.Match[str]) -> str:
        text = token[0]
        if text.startswith("/*"):
            return re.sub(r"\bfuzzy_(?=(predict|classes)\b)", f"{prefix}_", text)
        if text not in names:
            return text
        return f"{prefix.upper() if text.isupper() else prefix}_{text.removeprefix('fuzzy_')}"

    return re.sub(r'/\*.*?\*/|"[^"]*"|\w+', renamed, source, flags=re.DOTALL)


def _enumerations(program: Program, printer: CPrinter) -> Iterator[str]:
    lines = []
    for constant, variable in zip(printer.constants, program.inputs, strict=True):
        lines += [*map(_comment, c_cells.legend(variable)), f"{constant},"]
    inputs = textwrap.indent("\n".join([*lines, "N_INPUTS"]), "    ")
    yield f"/* The places in a row. NAN stands for a missing value. */\nenum {{\n{inputs}\n}};"
    if program.classes:
        labels = filled_lines(map(_string, program.classes))
        yield (
            f"enum {{ N_CLASSES = {len(program.classes)} }};\n"
            f"const char *const fuzzy_classes[N_CLASSES] = {{\n{labels}\n}};"
        )


def _results(program: Program, printer: CPrinter) -> Iterator[tuple[str, str, list[str]]]:
    """The functions to call: the signature of each, what it gives, and its lines."""

    def from_tally(nodes: Sequence[Node], *last: str) -> list[str]:
        return ["const Tally tally = add_up(row);", *printer.declarations(nodes), *last]

    answer = printer.formula(program.prediction)
    if program.classes:
        lines = from_tally([program.prediction], f"return (int)({answer});")
        yield f"int fuzzy_predict({ROW})", "The place of a row's class in fuzzy_classes.", lines
    else:
        lines = from_tally([program.prediction], f"return {answer};")
        yield f"double fuzzy_predict({ROW})", "The model's answer for a row.", lines
    yield (
        f"int fuzzy_covered({ROW})",
        "Whether any rule had a say. If none did, fuzzy_predict gives the model's default.",
        from_tally([program.covered], f"return {printer.formula(program.covered)};"),
    )
    if program.chances:
        stores = (f"chances[{at}] = {printer.formula(c)};" for at, c in enumerate(program.chances))
        yield (
            f"void fuzzy_chances({ROW}, double chances[N_CLASSES])",
            "Each class's share of the evidence. They add up to 1.",
            from_tally(program.chances, *stores),
        )
    if program.interval:
        stores = (f"bounds[{at}] = {printer.formula(b)};" for at, b in enumerate(program.interval))
        yield (
            f"void fuzzy_interval({ROW}, double bounds[2])",
            f"The lower and the upper bound that hold the truth for {USUAL_LEVEL:.0%} of new rows.",
            [
                "const double answer = fuzzy_predict(row);",
                *printer.declarations(program.interval),
                *stores,
            ],
        )


def _rules(program: Program, printer: CPrinter) -> str:
    lines = ["Tally tally = {{0.0}, 0.0};", *printer.declarations(program.rule_values), ""]
    if not any("row[" in line for line in lines):
        lines.insert(0, "(void)row;")
    for rule in program.rules:
        degree, weight, amount = map(printer.formula, (rule.degree, rule.weight, rule.amount))
        lines += [
            _comment(rule.sentence),
            f"add_rule(&tally, {degree}, {weight}, {rule.bin}, {amount});",
        ]
    return _definition(f"static Tally add_up({ROW})", [*lines, "return tally;"])


def _function(function: Function, printer: CPrinter) -> str:
    parameters = ", ".join(f"double {each.name}" for each in function.parameters)
    lines = [*printer.declarations([function.body]), f"return {printer.formula(function.body)};"]
    definition = _definition(f"static inline double {function.name}({parameters})", lines)
    return f"{_comment(function.summary)}\n{definition}"


def _centroid(centroid: Centroid, printer: CPrinter) -> Iterator[str]:
    cases = []
    for place, (name, degree) in enumerate(centroid.terms):
        cases += [f"case {place}: {_comment(name)}", f"    return {printer.formula(degree)};"]
    lines = ["switch (term) {", *cases, "}", "(void)x;", "return 0.0;"]
    yield _definition("static double output_term(int term, double x)", lines)
    terms = filled_lines(map(str, centroid.term_of_bin))
    yield (
        f"static const int TERM_OF_BIN[] = {{\n{terms}\n}};\n"
        "/* Between these points, each term is taken as a straight line. */\n"
        f"static const double EDGES[] = {{\n{filled_lines(map(repr, centroid.edges))}\n}};"
    )
    yield BALANCE_POINT.format(
        n_bins=len(centroid.term_of_bin),
        bins_a_shape=1 if centroid.is_summed else "N_BINS",
        n_pieces=len(centroid.edges) - 1,
        line="start, rise, total" if centroid.is_cut else "total * start, total * rise, INFINITY",
    )


def _definition(signature: str, lines: Iterable[str]) -> str:
    body = textwrap.indent("\n".join(lines), "    ")
    return f"{signature}\n{{\n{body}\n}}"


def _comment(text: str) -> str:
    """Spaces break up whatever would end a comment, start another, or make a trigraph."""
    safe = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", one_line(text))
    lines = textwrap.wrap(safe, WIDTH)
    return "/* " + "\n   ".join(lines) + " */"


def _string(text: str) -> str:
    """In UTF-8, with an octal escape for every byte that is not plainly harmless."""
    letters = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
        for byte in text.encode()
    )
    return f'"{"".join(letters)}"'
