"""Faults that show only once a problem's rows are encoded."""

import numpy as np

from nsl._typing import Matrix
from nsl.datasets.tables.cells import quoted
from nsl.datasets.tables.problem import Problem, Rows
from nsl.errors import InputError
from nsl.experiments.own_data.encoding import Encoding
from nsl.experiments.own_data.functions import squared_lengths

# Tighter than the estimators' own check, which would speak up in the middle of the run.
_MOST_LONGER, _MOST_SHORTER = 10.0, 25.0


def check_problem(problem: Problem) -> None:
    """Refuse features that never vary, and other tables that are on another scale."""
    labeled = problem.labeled
    encoding = Encoding.learn(labeled.X, problem.coding.is_text)
    features = encoding.apply(labeled.X)
    if not (features.max(axis=0) - features.min(axis=0)).max() > 0:
        raise InputError(
            f"{labeled.source}: no feature varies between the labeled rows. Add one that does."
        )
    usual = np.sqrt(squared_lengths(features).mean())
    for rows in (part for parts in problem.pools.values() for part in parts):
        sample = encoding.apply(rows.X[:: max(len(rows) // 1000, 1)])
        lengths = np.sqrt(squared_lengths(sample))
        if np.median(lengths) > _MOST_LONGER * usual or 0 < lengths.max() < usual / _MOST_SHORTER:
            raise _scale_error(problem, encoding, rows, sample)


def _scale_error(problem: Problem, encoding: Encoding, rows: Rows, sample: Matrix) -> InputError:
    farthest = np.ravel(abs(sample[:, : len(encoding.numbers)]).mean(axis=0)).argmax()
    column = problem.coding.columns[encoding.numbers[farthest]]
    return InputError(
        f"{rows.source}, column {quoted(column)}: the rows are on another scale than the labeled "
        f"ones of {problem.labeled.source}. Give all tables in the same units."
    )
