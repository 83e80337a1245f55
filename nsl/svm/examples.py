"""Validated training data, and the two-class problems that a fold of it poses."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import compute_class_weight

from nsl._labels import check_class_totals
from nsl._solver.points import variance
from nsl._solver.workspace import Workspace
from nsl._typing import Array, Matrix
from nsl._voting import class_pairs


class Correction(NamedTuple):
    """What the correcting functions of SVM+ and SVM+MTL see."""

    space: Workspace
    #: Each row's index into `names`.
    groups: Array
    names: Array


@dataclass(frozen=True)
class Examples:
    """Everything that was passed to ``fit``."""

    X: Matrix
    classes: Array
    #: Each row's index into `classes`.
    labels: Array
    weights: Array
    #: Over the rows of X, then those of the pool.
    space: Workspace
    #: The pool's rows in `space`, if one was given.
    pool_rows: Array | None = None
    correction: Correction | None = None


class Pair(NamedTuple):
    """One class against another; the later one is +1."""

    number: int
    classes: tuple[int, int]
    rows: Array
    y: Array
    #: Sample weight times class weight.
    weights: Array


class Fold:
    """The rows that one model is trained on. It serves every candidate of a search."""

    def __init__(self, examples: Examples, train: Array, class_weight: Any) -> None:
        self.examples, self.train = examples, train
        classes, labels = examples.classes, examples.labels[train]
        weights = examples.weights[train]
        if class_weight is not None:
            by_class = compute_class_weight(class_weight, classes=classes, y=classes[labels])
            weights = weights * by_class[labels]
        check_class_totals(classes, labels, weights)
        used = weights > 0
        self.rows, self.labels, self.weights = train[used], labels[used], weights[used]
        self.n_pairs = len(class_pairs(len(classes)))
        #: What a formulation derives from these rows alone, such as a generated Universum.
        self.derived: Any = None

    @cached_property
    def pairs(self) -> list[Pair]:
        pairs = []
        members = self.labels == np.arange(len(self.examples.classes))[:, None]
        for number, (first, second) in enumerate(class_pairs(len(members))):
            inside = (members[first] | members[second]).nonzero()[0]
            y = np.where(members[second][inside], 1.0, -1.0)
            pairs.append(Pair(number, (first, second), self.rows[inside], y, self.weights[inside]))
        return pairs

    @cached_property
    def by_class(self) -> tuple[Array, Array, Array]:
        """The rows and their weights, sorted by class, and each class's number of rows."""
        order = self.labels.argsort(kind="stable")
        return self.rows[order], self.weights[order], np.bincount(self.labels)

    @cached_property
    def variance(self) -> float:
        return variance(self.examples.X, self.train)

    @cached_property
    def correcting_variance(self) -> float:
        return variance(self.correction.space.X, self.train)

    @property
    def correction(self) -> Correction:
        assert self.examples.correction is not None
        return self.examples.correction
