"""The encoding as a transformer, so that every fold learns its own."""

from typing import Self

from sklearn.base import BaseEstimator, TransformerMixin

from nsl._typing import Array, Matrix
from nsl.experiments.own_data.encoding import Encoding


class Encoder(TransformerMixin, BaseEstimator):
    """Learns an `Encoding` from the training rows; `is_text` marks the columns of categories."""

    def __init__(self, is_text: Array) -> None:
        self.is_text = is_text

    def fit(self, X: Matrix, y: Array | None = None) -> Self:
        """Learn the means, deviations and categories."""
        self.encoding_ = Encoding.learn(X, self.is_text)
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Return the features."""
        return self.encoding_.apply(X)
