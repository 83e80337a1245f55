import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import nsl
from tests.svm.problems import blobs

TASKS = np.array(["north", "south", "west"]).repeat(20)
each_model = pytest.mark.parametrize(
    "model",
    [nsl.MultiTaskSVC(task_column="site"), nsl.PerTask(nsl.SVC(), task_column="site")],
    ids=["multitask", "per_task"],
)


def table(X, tasks):
    return pd.DataFrame(X).add_prefix("x").assign(site=tasks)


def test_multitask_is_the_program_as_written_with_b_the_mean():
    X, y = blobs(60, gap=0.5)
    X, tasks = X + 5, np.arange(60) // 20
    w, own, intercepts = cp.Variable(5), cp.Variable((3, 5)), cp.Variable(3)
    values = X @ w + cp.sum(cp.multiply(X, own[tasks]), axis=1) + intercepts[tasks]
    loss = cp.sum(cp.pos(1 - cp.multiply(2 * y - 1, values)))
    cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + 3 / 2 * cp.sum_squares(own) + loss)).solve()
    model = nsl.MultiTaskSVC(
        kernel="linear",
        correcting_kernel="linear",
        correcting_penalty=3,
        unseen_task="shared",
        tol=1e-6,
    ).fit(np.column_stack([tasks, X]), y)
    np.testing.assert_allclose(
        model.decision_function(np.column_stack([tasks, X])), values.value, atol=1e-3
    )
    shared = model.decision_function(np.column_stack([tasks + 9, X]))
    np.testing.assert_allclose(shared, X @ w.value + intercepts.value.mean(), atol=1e-3)


def test_a_task_with_one_class_stays_nearest_to_the_others():
    X = [[0, -1], [0, 1], [1, 5], [2, 0.5]]
    model = nsl.MultiTaskSVC(C=100, kernel="linear", correcting_penalty=1e9, tol=1e-8)
    model.fit(X, [0, 1, 1, 1])
    # Task 0 fixes its constant at 0, task 2 needs 0.5, and task 1 is content with their mean.
    np.testing.assert_allclose(
        model.intercept_ + model.task_intercepts_[0], [0, 0.25, 0.5], atol=1e-6
    )


@each_model
def test_tasks_with_one_class_or_one_row_train(model):
    X, y = blobs(60, gap=2)
    tasks = np.where(np.arange(60) == 1, "lone", TASKS)
    y[tasks == "west"] = 0
    predicted = model.fit(table(X, tasks), y).predict(table(X, tasks))
    assert np.mean(predicted == y) > 0.95
    np.testing.assert_array_equal(model.decision_function(table(X, tasks)) > 0, predicted)


@each_model
def test_an_unseen_task_and_a_missing_one_are_named(model):
    X, y = blobs(60)
    with pytest.raises(ValueError, match="'east' was not seen"):
        model.fit(table(X, TASKS), y).predict(table(X, "east"))
    with pytest.raises(ValueError, match="task column holds NaN"):
        model.fit(table(X, np.where(y, TASKS, None)), y)
    with pytest.raises(ValueError, match="'site' is not among"):
        model.fit(X, y)


@each_model
def test_a_pipeline_carries_the_task_past_its_transformers(model):
    X, y = blobs(60)
    piped = nsl.make_pipeline(StandardScaler(), PCA(2), model).fit(table(X, TASKS), y)
    values = piped.decision_function(table(X, TASKS))
    reduced = table(PCA(2).fit_transform(StandardScaler().fit_transform(X)), TASKS)
    np.testing.assert_allclose(values, model.fit(reduced, y).decision_function(reduced), atol=1e-2)


def test_per_task_is_one_model_each():
    X, y = blobs(60, n_classes=3)
    model = nsl.PerTask(nsl.SVC(), task_column=-1).fit(table(X, TASKS).to_numpy(), y)
    alone = nsl.SVC().fit(X[20:40], y[20:40])
    values = model.decision_function(table(X, "south").to_numpy())
    np.testing.assert_allclose(values, alone.decision_function(X))


@pytest.mark.parametrize("name", ["X_privileged", "privileged_groups"])
@pytest.mark.parametrize("model", [nsl.SVCPlus(), nsl.SearchCV(nsl.SVCPlus())])
def test_privileged_rows_must_align(model, name):
    with pytest.raises(ValueError, match=f"{name} has 59 rows and X has 60"):
        model.fit(*blobs(60), **{name: np.ones(59)})
