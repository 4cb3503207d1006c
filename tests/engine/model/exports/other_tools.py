"""fuzzylite and Octave, which answer for a system's file."""

import re
import subprocess

import numpy as np

from fuzzyweb.engine.tables.table import UNSEEN
from tests.processes import program

OCTAVE = """pkg load fuzzy-logic-toolkit; warning("off", "all");
    for name = glob("*.fis")'
        rows = load([name{1} ".fld"]);
        printf("%.17g ", evalfis(rows, readfis(name{1}), 2001)); printf("\\n");
    end"""


def as_numbers(model, text, columns):
    """Rows x inputs, with the numbers that the file's comments give for blanks and categories."""
    stated = dict(re.findall(r"For a blank in (\w+) give (-?[0-9.e+]*[0-9])", text))
    cells = []
    for variable, x in zip(model.inputs, columns, strict=True):
        first = 0 if variable.scale else 1
        blank = float(stated.get(variable.name, variable.fill + first))
        if not variable.scale:
            x = np.where(x == UNSEEN, variable.fill if variable.fills_blanks else -2, x)
        cells.append(np.where(np.isnan(x), blank, x + first))
    return np.transpose(cells)


def fuzzylite(folder, text, format, rows):
    """Rows x outputs."""
    (folder / f"model.{format}").write_text(text, encoding="utf-8")
    np.savetxt(folder / "rows.fld", rows, fmt="%.17g")
    options = f"-i model.{format} -if {format} -of fld -d rows.fld -decimals 24 -dheader false"
    command = [program("fuzzylite"), *options.split(), "-o", "answers.fld"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    return np.loadtxt(folder / "answers.fld", ndmin=2)[:, rows.shape[1] :]


def octave(folder, systems):
    """The answers for each pair of a .fis file's text and its rows."""
    for place, (text, rows) in enumerate(systems):
        (folder / f"{place:02}.fis").write_text(text, encoding="utf-8")
        np.savetxt(folder / f"{place:02}.fis.fld", rows, fmt="%.17g")
    command = [program("octave-cli"), "--norc", "--no-history", "--eval", OCTAVE]
    lines = subprocess.check_output(command, cwd=folder, text=True).splitlines()
    return [np.array(line.split(), float) for line in lines]
