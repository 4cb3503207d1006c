"""Any text as LaTeX that compiles, with no package."""

import unicodedata

from fuzzyweb.engine.evaluation.statistics.wording import DASH


def _commands(marks: str, names: str) -> dict[str, str]:
    return {mark: "\\" + name for mark, name in zip(marks, names.split(), strict=True)}


MATHS = (
    _commands("αβγδεζηθικλμ", "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu")
    | _commands("νξπρςστυφχψω", "nu xi pi rho varsigma sigma tau upsilon phi chi psi omega")
    | _commands("ΓΔΘΛΞΠΣΦΨΩ", "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega")
    | _commands("±≥≤≠≈∞√∑∂∈", "pm geq leq neq approx infty surd Sigma partial in")
    | {"−": "-", "²": "^2"}
    | {mark: f"_{digit}" for digit, mark in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)
# LaTeX knows these, but stops at them in its default font encoding.
T1_ONLY = (
    _commands("þÞðÐđĐŋŊ„‚", "th TH dh DH dj DJ ng NG quotedblbase quotesinglbase")
    | _commands("«»‹›", "guillemotleft guillemotright guilsinglleft guilsinglright")
    | {mark: rf"\k{{{letter}}}" for mark, letter in zip("ąĄęĘįĮųŲǫǪ", "aAeEiIuUoO", strict=True)}
)
ESCAPES = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    # At the start of a row, these two would be read as options of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "“": "``",
    "”": "''",
    DASH: "--",
    **{mark: f"${command}$" for mark, command in MATHS.items()},
    **{mark: rf"{{\fontencoding{{T1}}\selectfont{command}}}" for mark, command in T1_ONLY.items()},
}


def escape(text: str) -> str:
    return "".join(ESCAPES.get(mark, mark) for mark in unicodedata.normalize("NFC", text))


def stand_ins(escaped: str) -> list[str]:
    """Lines by which pdfLaTeX prints its code for a character that it has not been set up for."""
    return [
        rf"\expandafter\providecommand\csname u8:\detokenize{{{mark}}}\endcsname"
        f"{{U+{ord(mark):04X}}}"
        for mark in dict.fromkeys(escaped)
        if not mark.isascii()
    ]
