"""Fill Numba's cache once, so that the fits that start together do not each compile the solver."""

import numpy as np

from nsl.search import SearchCV
from nsl.svm.svc import SVC
from nsl.svm.universum import UniversumSVC


def run() -> None:
    """Tune, fit and apply small models."""
    X = np.random.default_rng(0).normal(size=(60, 5))
    y = X[:, 0] * X[:, 1] > 0
    for estimator in (SVC(), SVC(kernel="linear"), UniversumSVC()):
        SearchCV(estimator, {"C": [1, 10]}, cv=2).fit(X, y).predict(X)
