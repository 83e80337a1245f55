from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nsl.errors import InputError
from nsl.report.parameters import choices, on_edge
from nsl.report.statistics import estimate, metrics, summarise
from nsl.report.verdict import verdict


def test_paired_interval_is_that_of_the_paired_t_test(study):
    svm, tsvm = np.random.default_rng(0).uniform(5, 10, (2, 12))
    results = study({"rbf": {"svm": svm, "tsvm": tsvm}})
    difference = summarise(results)["rbf"][1].difference
    expected = stats.ttest_rel(tsvm, svm).confidence_interval()
    assert (difference.low, difference.high) == pytest.approx(tuple(expected))


def test_methods_are_paired_by_trial_and_not_by_position(study):
    results = study({"rbf": {"svm": [10, 20, 30, 40], "tsvm": [9, 19, 29, 39]}})
    rows = results.rows.drop(index=4).sort_values(["method", "error"], ascending=[True, False])
    difference = summarise(replace(results, rows=rows))["rbf"][1].difference
    assert (difference.mean, difference.std, difference.trials) == (-1, 0, 3)


def test_overlapping_folds_widen_the_interval():
    # Variance 2.5, times 1/5 + 1/4; the t quantile for 4 degrees of freedom is 2.7764.
    corrected = estimate(pd.Series([1.0, 2, 3, 4, 5]), test_to_train=0.25)
    assert corrected.margin() == pytest.approx(2.7764 * np.sqrt(2.5 * 0.45), rel=1e-4)


def test_metrics_have_a_null_deviation_for_one_trial_and_an_average(study):
    errors = {"a": {"svm": 10, "tsvm": 8}, "b": {"svm": 30, "tsvm": 24}}
    figures = metrics(study(errors, average=True))
    assert figures["a"]["tsvm"] == {"mean": 8, "std": None, "trials": 1}
    assert figures["average"]["svm"] == {"mean": 20, "std": 14.1421, "trials": 2}


def test_average_pairs_by_setting(study):
    errors = {"a": {"svm": [10, 12], "tsvm": [8, 10]}, "b": {"svm": 30, "tsvm": 26}}
    difference = summarise(study(errors, average=True))["average"][1].difference
    assert (difference.mean, difference.trials) == (-3, 2)


def test_method_without_any_error_is_refused(study):
    with pytest.raises(ValueError, match="'tsvm' has no error"):
        metrics(study({"rbf": {"svm": [1, 2], "tsvm": [np.nan, np.nan]}}))


def test_verdict_takes_a_clear_gain_over_a_larger_unclear_one(study):
    errors = {"svm": [20, 21, 22, 23], "steady": [17, 18.2, 19, 20.1], "wild": [1, 40, 1, 20]}
    method, sentence = verdict(study({"cv": errors}, candidates=["steady", "wild"]))
    assert method == "steady"
    assert sentence == "Use steady: its error of 18.6% is clearly below the 21.5% of svm."


@pytest.mark.parametrize(
    ("other", "candidates", "reason"),
    [
        ([19, 23, 20, 22], ["other"], "the 21.0% of other could be chance"),
        ([20, 21, 22, 23], ["other"], "no method that could replace it did better"),
        ([1, 2, 3, 4], [], "no other method that could be recommended"),
        ([1], ["other"], "could be chance"),
    ],
)
def test_verdict_keeps_the_baseline_otherwise(study, other, candidates, reason):
    results = study({"cv": {"svm": [20, 21, 22, 23], "other": other}}, candidates=candidates)
    method, sentence = verdict(results)
    assert method == "svm"
    assert reason in sentence


def test_verdict_needs_one_table(study):
    errors = {setting: {"svm": 2, "other": 1} for setting in "ab"}
    assert verdict(study(errors, candidates=["other"], average=True)).method == "other"
    with pytest.raises(InputError, match="one table"):
        verdict(study(errors, candidates=["other"]))


def test_verdict_rarely_claims_a_gain_among_equal_methods_on_correlated_folds(study):
    rng, names = np.random.default_rng(0), ["svm", *"abcdef"]
    claims = {0.25: 0, None: 0}
    for _ in range(60):
        # Each method's luck on this one table is shared by all its folds: a correlation of 1/5.
        errors = 20 + rng.normal(size=(7, 1)) + 2 * rng.normal(size=(7, 25))
        for ratio in claims:
            table = {"cv": dict(zip(names, errors, strict=True))}
            results = study(table, candidates=names[1:], test_to_train=ratio)
            claims[ratio] += verdict(results).method != "svm"
    assert claims[0.25] <= 6 < claims[None]


def test_edges_are_ends_of_a_numeric_grid_that_could_be_widened():
    grid = {"C": [1, 10, 100], "gamma": ["scale", 0.1, 1], "epsilon": [0, 0.1], "degree": [3]}
    assert on_edge({"C": 100, "gamma": "0.1", "epsilon": 0.1}, grid) == "C gamma epsilon"
    assert on_edge({"C": 10, "gamma": "scale", "epsilon": 0, "degree": 3, "other": 1}, grid) == ""
    assert on_edge({"flattening": 1}, {"flattening": [0, 0.5, 1]}) == ""


def test_choices_count_the_trials_on_an_edge(study):
    columns = {"param_C": [10, 10, 100], "on_edge": ["", np.nan, "C"]}
    (choice,) = choices(study({"rbf": {"svm": [1, 2, 3]}}, columns))
    assert choice == ("rbf", "svm", "C", "10", 2, 1, 3)
