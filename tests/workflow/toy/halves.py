"""A splitter for the user's file, or else for rows of its own."""

from nsl.experiments.roles import Splitter
from nsl.experiments.trial import Answers, Trial


class Halves(Splitter):
    def draw(self, data, key):
        if data is None:
            X = key.rng("rows").normal(size=(40, 1))
            data = {"X": X, "y": 1.0 * (X[:, 0] + key.rng("noise").normal(size=40) > 0)}
        train, test = key.rng().permutation(len(data["y"])).reshape(2, -1)
        X, y = data["X"], data["y"]
        return Trial(key=key, X=X[train], y=y[train], splits=[], X_test=X[test]), Answers(y[test])
