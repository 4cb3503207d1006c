"""Systems that other tools wrote."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from fuzzyweb.cli import main
from fuzzyweb.engine import InputError, RuleBase
from fuzzyweb.engine.model.consequents import Constant
from fuzzyweb.engine.model.editing import change_terms
from fuzzyweb.engine.model.exports import FORMATS, export
from fuzzyweb.engine.model.exports.importing import SystemFile
from fuzzyweb.engine.model.formats.system_reader import MOST_LINES
from fuzzyweb.engine.model.reasoning.average import Average
from fuzzyweb.engine.model.serialization.document import MAX_BYTES
from tests.data import shared
from tests.engine.model.exports import other_tools
from tests.engine.model.exports.samples import FAN_FIS, FAN_FLL
from tests.engine.model.random_models import random_model

PUBLIC = """heart_disease_risk invkine1 mam21 mam22 mamdani_tip_calculator membrn2
    slcpp1 sugeno1 tank tipper tippersg""".split()  # noqa: SIM905
GRID = np.array(np.meshgrid(np.linspace(-9, 49, 12), np.linspace(-5, 105, 7))).reshape(2, -1).T


def imported(text, output=None):
    return SystemFile(text.encode()).model(output)


def answers(model, rows):
    return model.infer(list(np.transpose(rows))).answers


def changed(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


@pytest.mark.parametrize("format", ["fis", "fll"])
@pytest.mark.parametrize("name", PUBLIC)
def test_public_systems_give_their_listed_answers_also_after_an_export(name, format):
    system = SystemFile(shared(f"systems/{name}.{format}").read_bytes())
    listed = np.loadtxt(shared(f"systems/{name}.csv"), delimiter=",", skiprows=1)
    if (name, format) == ("slcpp1", "fis"):
        # The list is fuzzylite's, which takes the padding of the two outer terms for a height of 0.
        listed = listed[(listed[:, 6] >= 0.6) & (listed[:, 6] <= 1.4)]
    rows, truths = np.split(listed, [-len(system.outputs)], axis=1)
    for output, truth in zip(system.outputs, truths.T, strict=True):
        model = system.model(output).model
        for each in (model, *(imported(export(model, to)).model for to in ("fis", "fll"))):
            np.testing.assert_allclose(
                answers(each, rows), truth, rtol=0, atol=1e-4 * np.ptp(truth)
            )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("aggregation: Maximum", "aggregation: UnboundedSum"),
        ("implication: Minimum", "implication: AlgebraicProduct"),
        ("disjunction: Maximum", "disjunction: AlgebraicSum"),
        ("range: 0 40", "range: 5 35\n  lock-range: true"),
        ("range: 0 40", "range: 12 25\n  lock-range: true"),
        ("default: nan", "default: 120\n  lock-range: true"),
        ("Triangle 10 20 30", "Discrete 10 0 18 1 22 1 30 0"),
        ("Triangle 10 20 30", "Rectangle 10 30"),
        ("Triangle 10 20 30", "Triangle 10 20 30 1.0"),
        ("Trapezoid 0 0 10 20", "Trapezoid 0 0 10 20 0"),
        ("Triangle 10 20 30", "GaussianProduct 18 4 22 6"),
        ("Triangle 10 20 30", "Bell 20 -5 2"),
        ("Triangle 10 20 30", "PiShape 10 18 22 30"),
        ("Ramp 20 30", "Sigmoid 25 0.1"),
        ("is mild and", "is not mild and damp is any and"),
        ("is hot or", "is hot and damp is wet or heat is cold and"),
        ("(heat is mild", "heat is hot and (heat is cold or heat is mild"),
        ("WeightedAverage", "WeightedSum"),
        ("RuleBlock: power\n", "RuleBlock: power\n  rule: if damp is dry then speed is slow\n"),
    ],
)
def test_fll_means_what_it_means_in_fuzzylite(tmp_path, old, new):
    text = changed(FAN_FLL, old, new)
    if "default: 120" in new:  # a locked output, which a linear term could leave
        text = changed(text, "Linear 2 0.5 10", "Constant 70")
    expected = other_tools.fuzzylite(tmp_path, text, "fll", GRID)
    for output, truth in zip(("speed", "watts"), expected.T, strict=True):
        found = imported(text, output).model.infer(list(GRID.T))
        known = ~np.isnan(truth)
        np.testing.assert_allclose(found.answers[known], truth[known], rtol=0, atol=0.03)
        assert known.sum() > len(GRID) / 3
        # fuzzylite has no answer either where only a curve's tail, below 1e-6, holds.
        assert not found.covered[~known].any() or "Gaussian" in new


def test_fis_means_what_it_means_in_octave(tmp_path):
    rows = np.array([[3, 20], [14, 50], [26, 35], [33, 90]])
    [expected] = other_tools.octave(tmp_path, [(FAN_FIS, rows)])
    assert answers(imported(FAN_FIS).model, rows) == pytest.approx(expected, abs=0.05)


def test_no_shoulder_is_added_and_a_missing_default_is_said():
    model, [note] = imported(FAN_FLL, "speed")
    found = model.infer([np.array([0.0, -0.1]), np.array([0.0, 0.0])])
    assert (found.covered.tolist(), found.answers[1]) == ([True, False], 50)
    assert "not covered, and answers 50: the middle" in note
    model, notes = imported(changed(FAN_FLL, "default: nan", "default: 7"), "speed")
    assert (model.default_answer, notes) == (7, [])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("windows-1252"),
        lambda text: text.replace("=", " = ").replace("\n", " % so\n\n\t").encode("utf-16"),
        lambda text: text.replace("[0 40]", "[0, 40]").replace("'max'", "'MAX'").encode(),
    ],
)
def test_a_file_may_be_saved_in_any_usual_way(saved):
    assert SystemFile(saved(FAN_FIS)).model().model == imported(FAN_FIS).model


def test_what_early_matlab_wrote():
    text = changed(FAN_FIS, "'zmf',[20 60]", "'zmf',[20 60 0 0]").replace("'mild'", "'cold'")
    model, notes = imported(changed(text, "Range=[0 40]", "Range=[-pi/4 2*pi]"))
    assert answers(model, GRID).tolist() == answers(imported(FAN_FIS).model, GRID).tolist()
    assert model.inputs[0].term_names == ("cold", "cold (2)", "hot")
    assert model.inputs[0].span == (-np.pi / 4, 2 * np.pi)
    assert "more numbers than its shape takes" in notes[0]


def test_linear_ramps_and_a_rule_with_no_consequent():
    text = changed(FAN_FIS, "'zmf',[20 60]", "'linzmf',[20 60]").replace("2 -2, 2", "2 -2, 0")
    model = imported(changed(text, "'smf',[40 80]", "'linsmf',[40 80]")).model
    assert len(model.rules) == 2
    degrees = model.inputs[1].term_degrees(np.array([-9.0, 50, 999]))
    assert degrees.tolist() == [[1, 0.25, 0], [0, 0.25, 1]]


def test_version_5_of_fll():
    old = FAN_FLL.replace("  activation: General\n", "").replace("implication", "activation")
    assert imported(old.replace("aggregation", "accumulation"), "speed") == imported(
        FAN_FLL, "speed"
    )


@pytest.mark.parametrize(
    ("text", "old", "new", "feature"),
    [
        (FAN_FIS, "'centroid'", "'mom'", "defuzzifier “mom”"),
        (FAN_FIS, "AggMethod='max'", "AggMethod='probor'", "aggregation"),
        (FAN_FIS, "AndMethod='min'", "AndMethod='einstein_product'", "“einstein_product”"),
        (FAN_FIS, "'trimf',[10 20 30]", "'dsigmf',[1 10 1 30]", "“dsigmf”"),
        (FAN_FIS, "[10 20 30]", "[10 30 20]", "in order"),
        (FAN_FIS, "[10 20 30]", "[10 x 30]", "“x” is not a number"),
        (FAN_FIS, "2 -2, 2", "2.2 -2, 2", "hedge"),
        (FAN_FIS, "2 -2, 2", "2 -2, -2", "NOT after THEN"),
        (FAN_FIS, "2 -2, 2", "2 -3, 2", "has no term 3"),
        (FAN_FIS, "(0.5)", "(1.5)", "from 0 to 1"),
        (FAN_FIS, "NumRules=3", "NumRules=4", "has 3 rules"),
        (FAN_FIS, "'mamdani'", "'tsukamoto'", "type of system"),
        (FAN_FLL, "is cold", "is very cold", "hedge “very”"),
        (FAN_FLL, "is cold", "is chilly", "a term where it has “chilly”"),
        (FAN_FLL, "heat is cold", "watts is low", "reads an output"),
        (FAN_FLL, " then speed is slow", " so", "needs “then”"),
        (FAN_FLL, "heat is cold", "(" * 99 + "heat is cold" + ")" * 99, "nested"),
        (FAN_FLL, "Centroid 20000", "Bisector 100", "“Bisector”"),
        (FAN_FLL, "General", "Highest 2", "activation"),
        (FAN_FLL, "default: nan", "lock-previous: true", "previous answer"),
        (FAN_FLL, "range: 0 40", "lock-range: true\n  range: 0 inf", "locked range"),
        (FAN_FLL, "Triangle 10 20 30", "Triangle 10 20 30 0.5", "height"),
        (FAN_FLL, "Triangle 10 20 30", "Function x / 40", "“Function”"),
    ],
    ids=lambda value: value[:20],
)
def test_anything_else_is_refused_with_the_feature_and_its_line(text, old, new, feature):
    line = text[: text.index(old)].count("\n") + 1
    with pytest.raises(InputError, match=f"{feature}.* See line {line}: "):
        imported(changed(text, old, new), "speed")


def test_what_only_another_output_or_no_rule_uses_is_no_obstacle():
    text = changed(FAN_FLL, "Constant 20", "Function sin(heat)")
    model, notes = imported(
        changed(text, "  term: hot", "  term: odd Spike 1 2\n  term: hot"), "Speed"
    )
    assert model == imported(FAN_FLL, "speed").model
    assert "unused: “odd”" in notes[0]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "not a fuzzy system"),
        (b"a,b\n1,2\n", "not a fuzzy system"),
        (b"Engine: empty", "at least one input"),
        (b" " * (MAX_BYTES + 1), "20 MB at most"),
        (b"Engine: long" + b"\n" * MOST_LINES, "lines at most"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_system_or_too_large_is_refused(data, reason):
    with pytest.raises(InputError, match=reason):
        SystemFile(data)


ODD_WORDS = """0 -1 2 0.5 1e99 -1e99 1e-320 1e999 nan inf -inf 99999999999999999999 pi/0 ( ) [ ]
    ' " , : = # % not any and or then with is true none null {} [] Linear Constant Ramp Discrete
    Function Gaussian WeightedSum SmallestOfMaximum 'linear' 'gbellmf' ٣ é \0""".split()  # noqa: SIM905


def mutated(text, rng):
    for _ in range(rng.randint(1, 3)):
        by_line = rng.random() < 0.25
        pieces = text.splitlines(True) if by_line else re.findall(r"[\w.-]+|.", text, re.DOTALL)
        at = rng.choice([at for at, piece in enumerate(pieces) if not piece.isspace()])
        others = [rng.choice(pieces), "", *([] if by_line else rng.sample(ODD_WORDS, 3))]
        pieces[at] = rng.choice([*others, pieces[at] * 2])
        text = "".join(pieces)
    return text


def fuzzed_texts():
    kinds = [("weighted_vote", "class"), ("centroid", "class"), ("single_winner", "class")]
    own = [export(random_model(*kind, 1), "fll") for kind in kinds]
    return [FAN_FIS, FAN_FLL, export(imported(FAN_FLL, "watts").model, "fis"), *own]


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_a_working_model_or_a_clear_refusal():
    rng, outcomes = random.Random(0), set()
    for text in fuzzed_texts() * 120:
        try:
            system = SystemFile(mutated(text, rng).encode())
            model = system.model(rng.choice(system.outputs)).model
        except InputError as error:
            assert re.fullmatch(r"[A-Z“][^\n]{15,600}", str(error))
            outcomes.add("refused")
        else:
            assert RuleBase.from_json(model.to_json()) == model and repr(model)
            typical = [np.array([variable.fill], float) for variable in model.inputs]
            assert np.isfinite(model.infer(typical).answers).all()
            if rng.random() < 0.1:
                FORMATS[rng.choice(["fll", "fis"])].obstacle(model)
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_the_command_saves_the_chosen_output(tmp_path):
    (tmp_path / "fan.fll").write_text(FAN_FLL)
    command = ["import", str(tmp_path / "fan.fll"), "--out", str(tmp_path / "fan.json")]
    result = CliRunner().invoke(main, command)
    assert result.exit_code == 2 and "--output, from: speed, watts" in result.stderr
    result = CliRunner().invoke(main, [*command, "--output", "rpm"])
    assert result.exit_code == 1 and not (tmp_path / "fan.json").exists()
    result = CliRunner().invoke(main, [*command, "--output", "speed"])
    assert "THEN speed is slow" in result.stdout and "not covered" in result.stderr
    saved = RuleBase.from_json((tmp_path / "fan.json").read_bytes())
    assert saved == imported(FAN_FLL, "speed").model


def test_an_output_term_that_is_one_point_is_refused_and_cannot_be_made():
    with pytest.raises(InputError, match=r"“slow” is a single point.*line 34"):
        imported(changed(FAN_FIS, "'gaussmf',[12 10]", "'trimf',[0 0 0]"))
    model = imported(FAN_FLL, "speed").model
    with pytest.raises(InputError, match="needs some width"):
        change_terms(model, None, {1: {"left": 50, "right": 50}})
    stored = replace(model, output=model.output.with_changes({1: {"left": 50, "right": 50}}))
    assert "medium (stands for nothing, as it has no area)" in repr(stored)


SHARED_TERM = """InputVariable: x
  range: 0 1
  term: low Ramp 1 0
  term: high Ramp 0 1
  term: middle Triangle -0.5 0 1
OutputVariable: y
  aggregation: Maximum
  defuzzifier: WeightedAverage
  default: 0
  term: none Constant 0
  term: full Constant 100
RuleBlock:
  rule: if x is low then y is full
  rule: if x is middle then y is full
  rule: if x is high then y is none"""


def test_sugeno_rules_of_one_term_are_aggregated_as_the_file_says():
    model, [note] = imported(SHARED_TERM)
    assert answers(model, [[0.5]]) == [50] and "joined by OR" in note
    model, notes = imported(changed(SHARED_TERM, "Maximum", "none"))
    assert answers(model, [[0.5]]) == pytest.approx([200 / 3]) and not notes
    fis = changed(export(model, "fis"), "AggMethod='sum'", "AggMethod='max'")
    assert answers(imported(fis).model, [[0.5]]) == pytest.approx([200 / 3])
    with pytest.raises(InputError, match=r"weights are equal.*line 7"):
        imported(changed(SHARED_TERM, "y is full", "y is full with 0.5"))


def test_another_code_page_is_noted_and_can_be_given():
    data = FAN_FIS.replace("heat(°C)", "жара").encode("cp1251")
    assert "set the encoding" in SystemFile(data).model().notes[0]
    model, notes = SystemFile(data, "cp1251").model()
    assert model.inputs[0].name == "жара" and not any("encoding" in note for note in notes)


def names_of(model):
    scales = [*model.inputs, *filter(None, [model.output])]
    terms = [term.name for scale in scales for term in scale.terms]
    answers = [name for name, _ in model.record.named_answers]
    return [
        model.record.name,
        model.target,
        *(each.name for each in model.inputs),
        *terms,
        *answers,
    ]


@pytest.mark.parametrize("name", PUBLIC)
def test_a_fis_file_is_written_with_the_names_that_it_came_with(name):
    system = SystemFile(shared(f"systems/{name}.fis").read_bytes())
    for model in (system.model(output).model for output in system.outputs):
        text = export(model, "fis")
        assert [each for each in names_of(model) if f"='{each}'" not in text] == []


@pytest.mark.parametrize("format", ["fis", "fll"])
@pytest.mark.parametrize("name", ["Mamdani-Tip 2", "Jörg's 'fan' % [1]"])
def test_names_that_a_format_cannot_hold_come_back_on_import(name, format):
    text = FAN_FIS.replace("heat(°C)", "air-heat in °C")
    model = imported(text).model.with_record(name=name)
    answers = (("very slow", Constant(1.0)), ("start", Constant(2.0)), ("s-tart", Constant(3.0)))
    rules = tuple(replace(rule, consequent=answers[0][1]) for rule in model.rules)
    sugeno = replace(model, output=None, reasoning=Average(1.0), rules=rules)
    for each in (model, sugeno.with_record(named_answers=answers)):
        assert names_of(imported(export(each, format)).model) == names_of(each)
