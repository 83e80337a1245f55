"""`SVC` beside scikit-learn's and Intel's, over shapes of problem that no study has."""

import signal
import warnings
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from itertools import product
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from benchmarks.harness import duration, measure, print_table

PEERS = {"scikit-learn": "sklearn.svm", "Intel": "sklearnex.svm"}
N_TEST = 10_000
# A peer is stopped after this many seconds, or this multiple of our time if that is longer.
PEER_SECONDS, PEER_MULTIPLE = 5, 12


class Cell(NamedTuple):
    rows: int
    features: int
    storage: str
    noise: float
    C: float
    kernel: str
    classes: int
    threads: int


class Result(NamedTuple):
    fit: float
    predict: float
    predictions: Any


def cells() -> list[Cell]:
    """Every shape and kernel, with the other factors dealt out evenly at random."""
    shapes = product([50, 1000, 10_000], [2, 100, 10_000], ["dense", "sparse"])
    # Two features cannot be sparse, and the largest dense shape would take each peer an hour.
    chosen = [s for s in shapes if s[1:] != (2, "sparse") and s != (10_000, 10_000, "dense")]
    base = list(product(chosen, ["linear", "poly", "rbf"]))
    random = np.random.default_rng(0)
    factors = [[0.0, 0.2], [0.01, 1, 100, 10_000], [2, 10], [1, 2]]
    dealt = [random.permutation(np.resize(levels, len(base))).tolist() for levels in factors]
    return [
        Cell(*shape, noise, C, kernel, classes, threads)
        for (shape, kernel), noise, C, classes, threads in zip(base, *dealt, strict=True)
    ]


@lru_cache(1)
def problem(cell: Cell) -> tuple[Any, Any, Any]:
    """Return training rows, their labels, and test rows. Without noise, the classes separate."""
    random = np.random.default_rng(1)
    n_rows, width = cell.rows + N_TEST, cell.features
    y = np.arange(n_rows) % cell.classes
    if cell.storage == "dense":
        angles = 2 * np.pi * y / cell.classes
        latent = random.uniform(-0.4, 0.4, (n_rows, min(width, 20)))
        latent[:, :2] += 2 * np.column_stack([np.cos(angles), np.sin(angles)])
        X = latent if width == 2 else latent @ random.normal(size=(20, width))
        X += 0 if width == 2 else random.random(X.shape, np.float32) - 0.5
    else:
        length = 5 if width == 100 else 50
        columns = random.integers(width, size=(n_rows, length))
        topical = columns[:, : length // 5 + 1]  # Words that only one class favours.
        topical[:] = topical % (width // 50) * cell.classes + y[:, None]
        places = (np.repeat(np.arange(n_rows), length), columns.ravel())
        X = sparse.csr_matrix((random.uniform(0.5, 1, columns.size), places), (n_rows, width))
    wrong = random.random(n_rows) < cell.noise
    y[wrong] = (y[wrong] + random.integers(1, cell.classes, wrong.sum())) % cell.classes
    return X[: cell.rows], y[: cell.rows], X[cell.rows :]


def run(module: str, cell: Cell, limit: float = 0) -> Result:
    X, y, X_test = problem(cell)
    warnings.simplefilter("ignore", FutureWarning)
    options = {"n_jobs": cell.threads} if module == PEERS["Intel"] else {}
    model = import_module(module).SVC(C=cell.C, kernel=cell.kernel, **options)
    signal.setitimer(signal.ITIMER_REAL, limit)  # It ends the process.
    fit = measure(lambda: model.fit(X, y), 0.3, cell.threads)
    signal.setitimer(signal.ITIMER_REAL, 0)
    predict = measure(lambda: model.predict(X_test), 0.1, cell.threads)
    return Result(fit.seconds, predict.seconds, predict.result)


class Peer:
    """A process of its own, since libsvm cannot be interrupted."""

    def __init__(self, module: str) -> None:
        self.module, self.pool = module, None
        self.fit_ratios: list[float] = []
        self.predict_ratios: list[float] = []

    def compare(self, cell: Cell, ours: Result) -> str:
        limit = max(PEER_SECONDS, PEER_MULTIPLE * ours.fit)
        self.pool = self.pool or ProcessPoolExecutor(1, get_context("spawn"))
        try:
            theirs = self.pool.submit(run, self.module, cell, limit).result()
        except BrokenProcessPool:
            self.pool = None
            self.fit_ratios.append(limit / ours.fit)
            return f"> {self.fit_ratios[-1]:.0f} | | "
        self.fit_ratios.append(theirs.fit / ours.fit)
        self.predict_ratios.append(theirs.predict / ours.predict)
        agreement = np.mean(theirs.predictions == ours.predictions)
        return f"{self.fit_ratios[-1]:.1f} | {self.predict_ratios[-1]:.1f} | {agreement:.1%}"


def main() -> None:
    peers = {
        name: Peer(module) for name, module in PEERS.items() if find_spec(module.split(".")[0])
    }

    def rows() -> Any:
        for cell in cells():
            run("nsl", cell)  # Compiles.
            ours = run("nsl", cell)
            times = (duration(ours.fit), duration(ours.predict))
            yield (*cell, *times, *(peer.compare(cell, ours) for peer in peers.values()))

    columns = [f"{name} {what}" for name in peers for what in ("fit", "predict", "agrees")]
    print_table(
        "SVC: times as fast as each peer", [*Cell._fields, "fit", "predict", *columns], rows()
    )
    summary = (
        (
            name,
            step,
            f"{np.exp(np.log(ratios).mean()):.1f}",
            f"{min(ratios):.2f}",
            f"{np.sum(np.array(ratios) >= 10)} of {len(ratios)}",
        )
        for name, peer in peers.items()
        for step, ratios in (("fit", peer.fit_ratios), ("predict", peer.predict_ratios))
    )
    print_table(
        "Over all cells",
        ["Peer", "Step", "Geometric mean", "Worst", "Cells at 10 or more"],
        summary,
    )
