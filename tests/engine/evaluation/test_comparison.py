import json

import numpy as np
import pytest
from scipy import stats

from fuzzyweb.engine import InputError
from fuzzyweb.engine.evaluation.statistics import significance
from fuzzyweb.engine.evaluation.statistics.comparison import compare
from tests.engine.evaluation.made_up import FAILED, UNFINISHED, compared

GOOD = np.array([1.0, 1.2, 0.9, 1.1, 1.0])
CLOSE = np.array([1.1, 1.1, 1.0, 1.2, 0.95])
BAD = np.array([3.0, 3.3, 2.8, 3.2, 3.1])


def test_the_verdict_names_the_best_its_equals_and_the_smallest_of_them():
    result = compared({"tiny": BAD, "small": CLOSE, "forest": GOOD}, rules={"tiny": 2, "small": 9})
    assert result.verdict.headline == "forest is best, with a test RMSE of 1.040."
    assert result.verdict.findings + result.verdict.offer == (
        "There is no clear difference from small.",
        "The model to use is small, with 9 rules and 18 conditions. It has a test RMSE of 1.070.",
    )
    summary = result.as_json()
    assert (summary["best"], summary["tied"], summary["smallest"]) == ("forest", ["small"], "small")
    assert [row["rank"] for row in summary["table"]] == [1, 2, 3]
    assert summary["table"][0]["spread"] == pytest.approx(GOOD.std(ddof=1))
    json.dumps(summary, allow_nan=False)


def test_p_values_are_adjusted_for_the_number_of_pairs():
    rows = compared({"a": GOOD, "b": CLOSE, "c": BAD}).tables[0].rows
    raw = [significance.corrected_t(GOOD - other, 30 / 120) for other in (CLOSE, BAD)]
    assert [row.p_value for row in rows] == [None, pytest.approx(raw[0]), pytest.approx(3 * raw[1])]


def test_a_clear_win_by_a_baseline_still_points_to_the_best_rule_base():
    verdict = compared({"rules": BAD, "forest": GOOD}, rules={"rules": 4}).verdict
    assert "unlikely to be chance" in verdict.findings[0]
    assert "model to use is rules" in verdict.offer[0]
    assert "clearly behind forest" in verdict.offer[0]


def test_a_small_model_that_lost_every_fold_comes_with_a_caution():
    erratic = GOOD + np.array([0.1, 0.1, 9, 0.1, 0.1])
    verdict = compared({"small": erratic, "forest": GOOD}, rules={"small": 3}).verdict
    assert "small did worse than forest on all 5 folds" in verdict.cautions[0]
    assert not compared({"small": CLOSE, "forest": GOOD}, rules={"small": 3}).verdict.cautions


def test_more_is_better_for_accuracy():
    assert compared({"a": GOOD / 4, "b": BAD / 4}, metric="accuracy").as_json()["best"] == "b"


def test_seeds_add_no_evidence():
    seeds = {"a": np.repeat(GOOD[:, None], 20, 1), "b": np.repeat(CLOSE[:, None], 20, 1)}
    once = compared({"a": GOOD, "b": CLOSE})
    assert compared(seeds).ranking.p_value == pytest.approx(once.ranking.p_value)
    one_split = compared({"a": [GOOD], "b": [BAD]})
    assert one_split.ranking.p_value is None
    assert "too little data" in str(one_split.verdict)
    assert one_split.tables[0].rows[0].test.spread == pytest.approx(GOOD.std(ddof=1))


def test_only_folds_that_all_finished_are_compared_and_the_rest_is_counted():
    result = compared(
        {"a": [1, 2, 3, 4, 100], "b": [2, 2, 4, UNFINISHED, FAILED], "broken": [FAILED] * 5}
    )
    a, b, broken = result.tables[0].rows
    assert (a.test.mean, a.done, b.done, b.failed, b.unfinished) == (2, 5, 3, 1, 1)
    assert broken.test is None
    text = str(result.verdict)
    assert "6 runs failed. 1 run is unfinished" in text
    assert "no score: broken" in text
    assert "only 3 of the 5 folds" in text and "The plan is 5 folds." in text


@pytest.mark.parametrize("scores", [[[UNFINISHED] * 2] * 2, [[1, FAILED], [FAILED, 1]]])
def test_no_common_fold_gives_no_winner(scores):
    summary = compared(dict(zip("ab", scores, strict=True))).as_json()
    assert (summary["best"], summary["p_value"]) == (None, None)
    assert "nothing to compare" in summary["verdict"]


def test_identical_methods_share_a_rank_and_the_smaller_leads():
    result = compared({"large": GOOD, "small": GOOD + 1e-15}, rules={"large": 9, "small": 3})
    assert [(place.contender.label, place.rank) for place in result.ranking.places] == [
        ("small", 1.5),
        ("large", 1.5),
    ]
    assert result.ranking.p_value == 1
    assert result.verdict.headline == "small and large tie, with a test RMSE of 1.040."


def test_units_change_nothing():
    scaled = [compared({"a": GOOD * unit, "b": CLOSE * unit}) for unit in (1, 1e-12, 1e12)]
    assert len({round(each.ranking.p_value, 9) for each in scaled}) == 1


def test_the_verdict_says_when_unseen_inputs_change_the_winner():
    scores = {"forest": GOOD, "linear": BAD}
    changed = compared(scores, unseen={"forest": 5, "linear": 3})
    assert "67% of the test rows repeat" in str(changed.verdict)
    assert "the winner changes to linear" in str(changed.verdict)
    assert "still the winner" in str(compared(scores, unseen={"forest": 2, "linear": 3}).verdict)
    assert compared(scores).tables[0].rows[0].unseen is None


def test_the_best_of_a_grid_is_labelled_as_selected():
    result = compared({"wm (labels=3)": CLOSE, "wm (labels=5)": GOOD, "mean": BAD})
    assert [row.selected for row in result.tables[0].rows] == [True, False, False]
    assert "selected on these folds from 2 settings" in str(result.verdict)


@pytest.mark.parametrize(
    ("methods", "datasets", "test"),
    [(2, 5, None), (2, 6, "wilcoxon"), (3, 2, None), (3, 12, "friedman")],
)
def test_the_test_across_datasets(methods, datasets, test):
    scores = [
        {label: [place + 1 + index / 7] for place, label in enumerate("abc"[:methods])}
        for index in range(datasets)
    ]
    result = compared(*scores)
    assert result.ranking.test == test
    assert ("too little data" in str(result.verdict)) == (test is None)
    assert (result.ranking.places[0].contender.label, result.ranking.places[0].wins) == (
        "a",
        datasets,
    )


def test_the_bars_of_the_chart_join_ranks_within_the_critical_difference():
    ranking = compared(*[{"a": [1], "b": [2], "c": [3], "d": [4]}] * 10).ranking
    assert 1 < ranking.critical_difference < 2
    assert ranking.cliques == [(1, 2), (2, 3), (3, 4)]
    assert [place.contender.label for place in ranking.tied] == ["b"]


def test_one_dataset_s_units_do_not_sway_wilcoxon():
    pairs = [(1, 2), (1, 3), (1, 4), (1, 5), (1, 6), (1, 7), (1.01, 1)]
    plain = compared(*({"a": [a], "b": [b]} for a, b in pairs))
    pairs[-1] = (1.01e9, 1e9)
    assert compared(*({"a": [a], "b": [b]} for a, b in pairs)).ranking.p_value == pytest.approx(
        plain.ranking.p_value
    )


def test_a_metric_of_the_other_task_is_refused():
    definition = compared({"a": GOOD}).definition
    with pytest.raises(InputError, match="Choose from: rmse"):
        compare(definition, [("data", "regression")], [], "accuracy")


def test_what_does_not_beat_guessing_is_neither_best_nor_offered():
    scores = {"empty": [0.949] * 5, "lucky": [0.95, 0.94, 0.96, 0.945, 0.955]}
    result = compared(scores, metric="accuracy", rules={"empty": 0, "lucky": 3}, guess=0.949)
    assert result.verdict.headline == "No method clearly beats guessing."
    assert "Guessing gets 94.9%" in str(result.verdict)
    assert (result.as_json()["best"], result.as_json()["smallest"]) == (None, None)


def test_a_steady_small_lead_over_guessing_is_not_offered_before_an_uneven_large_one():
    scores = {"uneven": [1.0, 1.0, 7.0], "steady": [4.4, 4.5, 4.6], "poor": [5.0, 5.1, 5.2]}
    result = compared(scores, rules={"uneven": 3, "steady": 9, "poor": 1}, guess=5)
    assert (result.as_json()["best"], result.as_json()["smallest"]) == ("uneven", "uneven")
    assert [row.beats_guessing for row in result.tables[0].rows] == [True, True, False]


def test_the_model_to_use_is_the_smallest_within_one_standard_error_of_the_best_rule_base():
    error = GOOD.std(ddof=1) / np.sqrt(5)
    noisy = np.array([0.0, 0.6, -0.5, 0.7, 0.0])
    scores = {"forest": GOOD / 2, "large": GOOD, "near": GOOD + 0.9 * error, "tiny": GOOD + noisy}
    result = compared(scores, rules={"large": 20, "near": 8, "tiny": 1}, guess=5)
    assert "tiny" in result.as_json()["tied"]
    assert result.as_json()["smallest"] == "near"
    assert "within one standard error of large" in str(result.verdict)


@pytest.mark.parametrize(
    ("metric", "best"), [("auc", "b"), ("kappa", "b"), ("log_loss", "a"), ("brier", "a")]
)
def test_each_score_of_classes_can_drive_the_verdict(metric, best):
    assert compared({"a": GOOD / 4, "b": BAD / 4}, metric=metric).as_json()["best"] == best


def test_parts_of_one_table_count_as_one_dataset():
    parts = [{"a": [1 + index / 9], "b": [2]} for index in range(8)]
    assert compared(*parts).ranking.p_value < 0.05
    result = compared(*parts, related=[range(8)])
    assert result.ranking.p_value is None
    assert "7 other datasets are parts of one table" in str(result.verdict)


def test_holm_s_test_against_a_control_follows_demsar():
    datasets = [{"a": [1], "b": [2], "c": [3], "d": [4]}] * 10
    places = compared(*datasets, control="b").ranking.places
    one, two = 2 * stats.norm.sf(np.array([1, 2]) / np.sqrt(4 * 5 / (6 * 10)))
    assert [place.control_p for place in places] == pytest.approx([2 * one, None, 2 * one, 3 * two])
    with pytest.raises(InputError, match="none of the methods"):
        compared(*datasets, control="e")


def test_on_one_dataset_a_control_needs_fewer_comparisons_than_all_pairs():
    summary = compared({"a": GOOD, "b": CLOSE, "c": BAD}, control="a").as_json()
    last = summary["ranking"][-1]
    assert last["control_p"] == pytest.approx(last["p_value"] * 2 / 3)
