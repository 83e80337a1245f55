"""The runner: what methods see, what they share, and how they are tuned."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from nsl.datasets import digits
from nsl.errors import InputError
from nsl.experiments.in_process import run_study
from nsl.experiments.params import parse_study
from nsl.experiments.roles import Method
from nsl.experiments.runner import fit_methods
from nsl.experiments.splits.digit_pair import DigitPair
from nsl.experiments.trial import Outcome, Shared, Skip, Trial, TrialKey
from nsl.experiments.tuning import tune

KEY = TrialKey(0, "study", 0)
PAIR = {"kind": "digit_pair", "digits": [3, 8], "train": 20, "validation": 20}
ENTRY = {
    "split": PAIR,
    "trials": 3,
    "methods": {
        "svm": {"grid": {"C": [1, 10], "gamma": [0.03, 0.1]}},
        "universum": {"base": "svm", "generator": "averaging", "grid": {"epsilon": [0, 0.1]}},
    },
}


@pytest.fixture(scope="module")
def data():
    return digits.read(None)


@pytest.fixture
def trial():
    X, y = make_classification(120, 6, n_informative=4, flip_y=0.1, random_state=0)
    splits = list(StratifiedKFold(4).split(X[:80], y[:80]))
    return Trial(key=KEY, X=X[:80], y=y[:80], splits=splits, X_test=X[80:])


def test_test_labels_choose_nothing(data):
    is_test = np.arange(len(data["y"])) % 2 == 0
    honest = data | {"is_test": is_test}
    swapped = honest | {"y": np.where(is_test, 11 - data["y"], data["y"])}
    study = parse_study("s", ENTRY)
    rows, flipped = (run_study(study, version).rows for version in (honest, swapped))
    assert np.allclose(rows["error"] + flipped["error"], 100)
    assert rows.drop(columns="error").equals(flipped.drop(columns="error"))


def test_a_result_depends_on_neither_other_methods_nor_other_trials(data):
    whole = run_study(parse_study("s", ENTRY), data).rows
    smaller = ENTRY | {"trials": 2, "methods": {"svm": ENTRY["methods"]["svm"]}}
    part = run_study(parse_study("s", smaller), data).rows
    assert part["error"].tolist() == whole["error"].tolist()[:2]
    assert whole["error"].nunique() > 1
    other_seed = run_study(parse_study("s", smaller, seed=1), data).rows
    assert other_seed["error"].tolist() != part["error"].tolist()


def test_a_method_keeps_the_choices_of_its_base(data):
    rows = run_study(parse_study("s", ENTRY), data).rows.set_index(["method", "trial"])
    inherited = ["param_C", "param_gamma"]
    assert rows.loc["universum", inherited].equals(rows.loc["svm", inherited])


def test_digit_pair_is_balanced_and_keeps_test_rows_apart(data):
    numbered = data | {"X": np.arange(len(data["y"]))[:, None], "full_scale": 1}
    trial, answers = DigitPair(**PAIR, pools={"ones": [1]}).draw(numbered, KEY)
    ((train, validation),) = trial.splits
    assert (trial.y[train] == 3).sum() == (trial.y[validation] == 3).sum() == 10
    rows = np.concatenate([trial.X, trial.X_test]).astype(int).ravel()
    assert sorted(rows) == np.flatnonzero(np.isin(data["y"], [3, 8])).tolist()
    assert np.array_equal(answers.y, data["y"][rows[40:]])
    assert set(data["y"][trial.pools["ones"].astype(int).ravel()]) == {1}
    with pytest.raises(InputError, match="Lower them"):
        DigitPair(**PAIR | {"train": 1000}).draw(data, KEY)


def test_shared_work_and_bases_are_computed_once_and_skips_are_passed_on(trial):
    calls = []

    class Work(Shared):
        def compute(self, trial):
            calls.append("work")

    class Noted(Method):
        def fit(self, trial, base):
            calls.append(self.kind)
            trial.shared(Work())
            if self.kind == "unfit":
                raise Skip("no pool")
            return Outcome(trial.y)

    bases = {"first": None, "second": "first", "third": "first", "unfit": None, "heir": "unfit"}
    methods = {name: Noted(kind=name, base=base) for name, base in bases.items()}
    outcomes = fit_methods(methods, ["second", "third", "heir"], trial)
    assert calls == ["first", "work", "second", "third", "unfit"]
    assert list(outcomes) == ["second", "third", "heir"]
    assert outcomes["heir"] == "no pool"


def test_stages_match_one_grid_search_after_another(trial):
    stages = [{"n_neighbors": [1, 5, 15]}, {"p": [1, 2, 5]}]
    expected = KNeighborsClassifier()
    for grid in stages:
        search = GridSearchCV(expected, grid, cv=trial.splits).fit(trial.X, trial.y)
        expected = search.best_estimator_
    outcome = tune(trial, KNeighborsClassifier(), stages)
    assert outcome.params == {"n_neighbors": expected.n_neighbors, "p": expected.p}
    assert outcome.tried == stages[0] | stages[1]
    assert np.array_equal(outcome.predictions, expected.predict(trial.X_test))


def test_validation_chooses_the_preprocessing_and_an_heir_keeps_it(trial):
    choices = {"erased": FunctionTransformer(np.zeros_like), "scaled": StandardScaler()}
    trial = replace(trial, preprocessing=choices)
    outcome = tune(trial, KNeighborsClassifier(), [{"n_neighbors": [3, 5]}])
    assert outcome.params["preprocessing"] == "scaled"
    base = replace(outcome, params={"preprocessing": "erased"})
    assert len(set(tune(trial, KNeighborsClassifier(), [], base=base).predictions)) == 1
