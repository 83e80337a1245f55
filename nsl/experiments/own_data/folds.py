"""Folds that keep each subject whole, and spread every class and task evenly."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nsl._typing import Array, Split
from nsl.datasets.tables.cells import quoted
from nsl.datasets.tables.problem import Problem
from nsl.errors import InputError

FOLDS = 5
#: Up to this many subjects, each is held out once: repeats would only test the same ones again.
FEW_SUBJECTS = 10
# One subject to test, one to validate and one to train on.
_FEWEST_SUBJECTS = 3
_ATTEMPTS = 50


@dataclass(frozen=True)
class Layout:
    """For each row: its subject, its class, and what to balance within classes.

    Without ``--split-by`` each row is a subject. A regression has one class.
    """

    subjects: Array
    classes: Array
    strata: Array

    @classmethod
    def of(cls, problem: Problem) -> Self:
        """Lay out the labeled rows, or raise InputError if their subjects are too few."""
        rows, y = problem.labeled, problem.y
        subjects = np.arange(len(y)) if rows.subjects is None else rows.subjects
        if problem.is_regression:
            # Runs of neighbouring values, so that every fold spans the target's range.
            runs = y.argsort(kind="stable").argsort() // (2 * FOLDS)
            layout = cls(subjects, np.zeros(len(y), np.intp), runs)
        else:
            layout = cls(subjects, y, np.zeros_like(y) if rows.tasks is None else rows.tasks)
        spread = layout.subjects_by_class
        if spread.min() < _FEWEST_SUBJECTS:
            names = [f"the class {quoted(label)}" for label in problem.classes] or ["the table"]
            raise InputError(
                f"{rows.source}, column {quoted(problem.split_by)}: {names[spread.argmin()]} has "
                f"rows of only {spread.min()} subject(s), and the folds need {_FEWEST_SUBJECTS}: "
                "one to test, one to tune and one to train on. Add subjects, or split by a finer "
                "column."
            )
        return layout

    def take(self, rows: Array) -> Self:
        """Return the layout of some rows."""
        return type(self)(self.subjects[rows], self.classes[rows], self.strata[rows])

    @property
    def n_subjects(self) -> int:
        """The number of subjects."""
        return len(np.unique(self.subjects))

    @property
    def subjects_by_class(self) -> Array:
        """The number of subjects that have a row of each class."""
        return (self._counts()[1] > 0).sum(axis=0)

    def deal(self, n_folds: int, rng: np.random.Generator) -> list[Split]:
        """Deal the subjects into folds like cards, sorted so that alike ones follow each other.

        scikit-learn's StratifiedGroupKFold would give subjects of unequal sizes the same folds in
        every repeat.
        """
        members, counts = self._counts()
        spread = (counts > 0).sum(axis=0)
        rarest = np.where(counts > 0, spread, np.inf).argmin(axis=1)
        strata = np.zeros(len(counts))
        if len(counts) == len(members):  # A subject of several rows has no one stratum.
            strata[members] = self.strata
        for _ in range(_ATTEMPTS):
            order = np.lexsort([rng.random(len(counts)), strata, counts.argmax(axis=1), rarest])
            folds = np.argsort(order) % n_folds
            # Beside each fold a class must keep two subjects, so that they can be split again.
            left = [(counts[folds != fold] > 0).sum(axis=0) for fold in range(n_folds)]
            if (left >= np.minimum(spread - 1, 2)).all():
                held_out = folds[members] == np.arange(n_folds)[:, None]
                return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in held_out]
        raise InputError(
            "The subjects cannot be dealt into folds that leave every class something to train "
            "on. Add subjects of the rare classes, or merge those classes."
        )

    def _counts(self) -> tuple[Array, Array]:
        """Return each row's index among the subjects, and their numbers of rows by class."""
        names, members = np.unique(self.subjects, return_inverse=True)
        counts = np.zeros((len(names), self.classes.max() + 1), np.intp)
        np.add.at(counts, (members, self.classes), 1)
        return members, counts
