import ctypes
import re
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from fuzzyweb import InputError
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


def check(library, model, columns, prefix="fuzzy"):
    predict = library[f"{prefix}_predict"]
    predict.restype = ctypes.c_int if model.classes else ctypes.c_double
    rows = [np.ctypeslib.as_ctypes(row) for row in np.transpose(columns).copy()]
    chances, bounds = np.zeros((len(rows), len(model.classes))), np.zeros((len(rows), 2))
    for row, own_chances, own_bounds in zip(rows, chances, bounds, strict=True):
        if model.classes:
            library[f"{prefix}_chances"](row, np.ctypeslib.as_ctypes(own_chances))
        if model.calibration:
            library[f"{prefix}_interval"](row, np.ctypeslib.as_ctypes(own_bounds))
    answers = [predict(row) for row in rows]
    if model.classes:
        labels = (ctypes.c_char_p * len(model.classes)).in_dll(library, f"{prefix}_classes")
        answers = [labels[answer].decode() for answer in answers]
    covered = [library[f"{prefix}_covered"](row) for row in rows]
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


@pytest.mark.parametrize("in_one_file", [False, True])
def test_models_with_prefixes_make_one_program(tmp_path, in_one_file):
    models = {"fuzzy": random_model("centroid", "class", 1)}
    models["fan"] = replace(random_model("centroid", "class", 2), classes=("Tally", "EDGES", "x"))
    sources = [export(models["fuzzy"], "c"), export(models["fan"], "c", prefix="fan")]
    paths = []
    for place, source in enumerate(["".join(sources)] if in_one_file else sources):
        paths.append(tmp_path / f"{place}.c")
        paths[-1].write_text(source, encoding="utf-8")
    both = tmp_path / "both.so"
    command = [program("cc"), *STRICT, "-shared", "-fPIC", *paths, "-o", both, "-lm"]
    subprocess.run(command, check=True)
    for prefix, model in models.items():
        check(ctypes.CDLL(str(both)), model, random_columns(model, 20, 1), prefix)
    with pytest.raises(InputError, match="A prefix is a letter"):
        export(models["fan"], "c", prefix="a(); b")
