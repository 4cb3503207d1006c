import ctypes
import re
import subprocess
from dataclasses import replace

import numpy as np

from fuzzyweb.engine.model.exports import export
from tests.engine.model.exports import cases
from tests.engine.model.random_models import random_columns, random_model
from tests.processes import program

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Werror"]


def compiled(folder, model, *options):
    path = folder / f"model{len(list(folder.iterdir()))}.c"
    path.write_text(export(model, "c"), encoding="utf-8")
    library = path.with_suffix(".so")
    command = [program("cc"), *STRICT, *options, "-shared", "-fPIC", path, "-o", library, "-lm"]
    subprocess.run(command, check=True)
    return ctypes.CDLL(str(library))


def check(library, model, columns):
    library.fuzzy_predict.restype = ctypes.c_int if model.classes else ctypes.c_double
    rows = [np.ctypeslib.as_ctypes(row) for row in np.transpose(columns).copy()]
    chances, bounds = np.zeros((len(rows), len(model.classes))), np.zeros((len(rows), 2))
    for row, own_chances, own_bounds in zip(rows, chances, bounds, strict=True):
        if model.classes:
            library.fuzzy_chances(row, np.ctypeslib.as_ctypes(own_chances))
        if model.calibration:
            library.fuzzy_interval(row, np.ctypeslib.as_ctypes(own_bounds))
    answers = [library.fuzzy_predict(row) for row in rows]
    if model.classes:
        labels = (ctypes.c_char_p * len(model.classes)).in_dll(library, "fuzzy_classes")
        answers = [labels[answer].decode() for answer in answers]
    covered = [library.fuzzy_covered(row) for row in rows]
    cases.assert_own_results(model, columns, answers, covered, chances, bounds)


@cases.every_kind
def test_gives_the_models_own_answers(tmp_path, kind):
    for model, columns in (*list(cases.variants(kind))[1::4], *cases.varied(kind)):
        check(compiled(tmp_path, model), model, columns)


def test_multiplies_a_rate_by_the_exposure(tmp_path):
    for model, columns in cases.exposed():
        check(compiled(tmp_path, model), model, columns)


def test_names_stay_text_and_nothing_is_needed_but_math_h(tmp_path):
    model = random_model("centroid", "class", 1)
    words = ("*/ #error /*", "??/", "ends in \\", "*\\\n/ ??) */")
    inputs = tuple(replace(v, name=name) for v, name in zip(model.inputs, words, strict=True))
    model = replace(model, inputs=inputs, classes=words[1:], target="x" * 80 + "*/ " + "??/ " * 40)
    check(compiled(tmp_path, model, "-O2"), model, random_columns(model, 20, 1))
    source = export(model, "c")
    assert re.findall(r"^#.*", source, re.MULTILINE) == ["#include <math.h>"]
    assert "alloc" not in source
