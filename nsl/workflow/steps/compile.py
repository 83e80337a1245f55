"""Fill Numba's cache once, so that fits that start together do not each compile the solvers."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from nsl.search import SearchCV
from nsl.svm.multitask import MultiTaskSVC
from nsl.svm.plus import SVCPlus
from nsl.svm.svc import SVC
from nsl.svm.transductive import TransductiveSVC
from nsl.svm.universum import UniversumSVC


def run() -> None:
    """Tune, fit and apply a small model of each formulation."""
    X = np.random.default_rng(0).normal(size=(60, 5))
    y = X[:, 1] * X[:, 2] > 0
    X[:, 0] = X[:, 0] > 0  # A task, or a group.
    cases: list[tuple[BaseEstimator, dict[str, Any]]] = [
        (SVC(), {}),
        (SVC(kernel="linear"), {}),
        (UniversumSVC(), {}),
        (TransductiveSVC(), {"X_unlabeled": (-X,)}),
        (SVCPlus(), {"privileged_groups": X[:, 0]}),
        (MultiTaskSVC(), {}),
    ]
    for estimator, fit_params in cases:
        SearchCV(estimator, {"C": [1, 10]}, cv=2).fit(X, y, **fit_params).predict(X)
    wide = np.tile(X, (4, 12))  # Large enough for single precision, and for BLAS.
    for estimator in (SVC(), UniversumSVC()):
        estimator.fit(wide, np.tile(y, 4)).predict(wide)
