"""Each formulation on MNIST pairs, beside scikit-learn's SVC or cvxpy. One thread, RBF, C = 10."""

import subprocess
import sys
import tempfile
import time
from os import environ

import numpy as np
from sklearn import svm
from sklearn.model_selection import GridSearchCV

import nsl
from benchmarks.harness import duration, measure, print_table
from benchmarks.problems import thumbnails
from nsl.datasets.mnist import load_digits

PAIRS = [(5, 8), (4, 9), (3, 7)]
GRID = {"C": [0.1, 1, 10, 100, 1000], "gamma": [0.002, 0.005, 0.01, 0.02, 0.05]}
FIRST_FIT = "import numpy; from {} import SVC; SVC().fit(numpy.eye(1000, 100), [0, 1] * 500)"


def comparisons(pair):
    """Yield the work, its target ratio, our timing and the peer's, and their largest difference."""
    X, y, X_test, _ = load_digits(pair)
    small, tasked = thumbnails(X[:1000]), np.column_stack([np.arange(1000) % 4, X[:1000]])

    def timed(model, rows, **fit_params):
        runs = (
            1 if isinstance(model, GridSearchCV) or getattr(model, "solver", "") == "cvxpy" else 3
        )
        return measure(lambda: model.fit(rows, y[: len(rows)], **fit_params), runs=runs)

    def apart(ours, theirs, rows=X_test):
        values = [timing.result.decision_function(rows) for timing in (ours, theirs)]
        return f"{np.abs(np.subtract(*values)).max():.0e}"

    peer = {n: timed(svm.SVC(C=10), X[:n]) for n in (1000, 1966, 3000, 4000)}
    for n, target in ((1000, 5), (4000, 8)):
        ours = timed(nsl.SVC(C=10), X[:n])
        yield f"SVC, {n:,} rows", target, ours, peer[n], apart(ours, peer[n])
    predictions = [measure(lambda t=t: t.result.predict(X[:10_000])) for t in (ours, peer[4000])]
    yield "Its `predict`, 10,000 rows", 10, *predictions, ""

    ours = timed(nsl.SearchCV(nsl.SVC(), GRID), X[:1000])
    theirs = timed(GridSearchCV(svm.SVC(), GRID), X[:1000])
    yield "Search, 5 x 5 grid, 5 folds, 1,000 rows", 25, ours, theirs, apart(ours, theirs)

    for n, n_universum, target in ((1000, 1000, "1/2"), (3000, 5000, "1/3")):
        model = nsl.UniversumSVC(C=10, universum=nsl.RandomAveraging(n_universum))
        yield f"U-SVM, {n:,} + {n_universum:,}", target, timed(model, X[:n]), peer[n], ""

    ours = timed(nsl.TransductiveSVC(C=10), X[:100], X_unlabeled=X[100:1966])
    yield "T-SVM, 100 + 1,866 (peer: all labeled)", 1.5, ours, peer[1966], ""
    ours = timed(nsl.SVCPlus(C=10), small, X_privileged=X[:1000])
    yield "SVM+, 1,000 rows", "1/2", ours, peer[1000], ""
    ours, theirs = (
        timed(nsl.SVCPlus(C=10, correcting_penalty=0.01, solver=name), small, X_privileged=X[:1000])
        for name in ("auto", "cvxpy")
    )
    yield "SVM+, penalty 0.01 (peer: cvxpy)", 5, ours, theirs, apart(ours, theirs, small)
    yield "SVM+MTL, 1,000 rows, 4 tasks", 1, timed(nsl.MultiTaskSVC(C=10), tasked), peer[1000], ""


def first_fits():
    with tempfile.TemporaryDirectory() as cache:
        for name, module, target in (
            ("First ever, with compilation", "nsl", "20 s"),
            ("Once compiled", "nsl", "1.5 s"),
            ("scikit-learn's SVC", "sklearn.svm", ""),
        ):
            start = time.perf_counter()
            command = [sys.executable, "-c", FIRST_FIT.format(module)]
            subprocess.run(command, env=environ | {"NUMBA_CACHE_DIR": cache}, check=True)
            yield name, duration(time.perf_counter() - start), target


def main():
    def rows():
        for same_work in zip(*map(comparisons, PAIRS), strict=True):
            work, target, ours, theirs, difference = same_work[0]
            ratios = (f"{peer.seconds / own.seconds:.3g}" for _, _, own, peer, _ in same_work)
            yield (
                work,
                duration(ours.seconds),
                duration(theirs.seconds),
                *ratios,
                target,
                difference,
            )

    ratios = [f"Ratio, {first} v {second}" for first, second in PAIRS]
    header = ["Work", "nsl", "Peer", *ratios, "Target", "Largest difference in f"]
    print_table("Formulations on MNIST", header, rows())
    print_table("Import and first fit in a new process", ["When", "Time", "Target"], first_fits())
