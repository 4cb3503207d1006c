"""How numbers are written, and how users' words stay text in a chart."""

import json
import math

import numpy as np
import pytest
from bs4 import BeautifulSoup
from django.template import Context, Template

from apps.ui import charts
from apps.ui.formatting import breakable, duration, number, percent
from fuzzyweb.engine.evaluation.experiments.learners import LEARNERS


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (number, 0.0123456, "0.01235"),
        (number, 12345.6, "12,346"),
        (number, 9.99996, "10.00"),
        (number, -1.5e-9, "-1.5e-9"),
        (number, np.int64(1200), "1,200"),
        (percent, 0.99999, "99.9%"),
        (percent, 1e-6, "<0.1%"),
        (percent, 1, "100%"),
        (duration, 0.0421, "42 ms"),
        (duration, 59.7, "1 min 0 s"),
        (duration, 7380, "2 h 3 min"),
    ],
)
def test_values_are_rounded_sensibly(write, value, text):
    assert write(value) == text


@pytest.mark.parametrize("write", [number, percent, duration])
@pytest.mark.parametrize("value", [None, math.nan, math.inf, ""])
def test_an_undefined_value_is_a_dash(write, value):
    assert write(value) == "–"


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_no_two_methods_of_a_task_look_alike(task):
    styles = [charts.method_style(name) for name, each in LEARNERS.items() if task in each.tasks]
    assert len({(style.color, style.symbol) for style in styles}) == len(styles)


def test_a_chart_holds_valid_json_and_no_markup():
    name = '</script><a href="/">%{x}</a>'
    line = charts.line(np.array([1e12, 1e12 + 1]), [math.nan, 2], name, charts.class_style(0))
    page = Template('{% chart figure "id" %}').render(Context({"figure": charts.figure([line])}))
    (trace,) = json.loads(BeautifulSoup(page, "html.parser").script.string)["data"]
    assert (trace["x"], trace["y"]) == ([1e12, 1e12 + 1], [None, 2])
    assert "<" not in trace["name"]
    assert "%{" not in trace["name"]


def test_a_name_may_wrap_after_an_underscore_and_stays_text():
    assert breakable("<b>day_minutes") == "&lt;b&gt;day_<wbr>minutes"
