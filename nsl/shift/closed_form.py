"""Recognise least-squares learners, whose held-out predictions need no refitting."""

from collections.abc import Sequence
from numbers import Real

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.utils import check_array

from nsl._folds import HeldOut
from nsl._typing import Array, Split, Table
from nsl.shift.least_squares import LeastSquares, rounding_error


def predict_in_closed_form(
    estimator: BaseEstimator, X: Table, y: Array, weights: Array, splits: Sequence[Split]
) -> HeldOut | None:
    """Return held-out outputs for each row of sample `weights`, or None for other learners."""
    if issparse(X):
        return None
    if hasattr(estimator, "_predict_weighted_folds"):
        return estimator._predict_weighted_folds(X, y, weights, splits)
    # Not isinstance: a subclass may fit something else.
    if type(estimator) not in (LinearRegression, Ridge) or estimator.positive:
        return None
    estimator._validate_params()
    alpha = getattr(estimator, "alpha", 0.0)
    if not isinstance(alpha, Real):
        return None
    rows = check_array(X, dtype=np.float64, input_name="X")
    if type(estimator) is LinearRegression and _truncates(estimator, rows):
        return None
    targets = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
    predictions = LeastSquares(float(alpha), estimator.fit_intercept).held_out(
        rows,
        targets.reshape(len(targets), -1),
        weights,
        splits,
    )
    return HeldOut(predictions if targets.ndim > 1 else predictions[..., 0])


def _truncates(estimator: LinearRegression, X: Array) -> bool:
    """Tell whether a fit would drop real directions, as it does those shorter than its `tol`."""
    singular = np.linalg.svd(X - X.mean(axis=0) * estimator.fit_intercept, compute_uv=False)
    real = singular[singular > rounding_error(X)]
    return bool(real.size and real[-1] < 10 * estimator.tol * real[0])
