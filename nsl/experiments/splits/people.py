"""Pictures of people, split so that nobody is on both sides."""

from typing import Any, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator
from sklearn.model_selection import StratifiedKFold

from nsl.errors import InputError
from nsl.experiments.roles import Splitter
from nsl.experiments.trial import Answers, Trial, TrialKey


class People(Splitter):
    """Train on one picture each of a few people, and test on several pictures of others.

    The data has ``X``, ``y`` and, as ``groups``, the person in each picture.

    Attributes
    ----------
    train, test : dict of str to int
        Numbers of people, by class.
    pictures : int
        Pictures of each test person.
    folds : int
        Folds of the cross-validation within the training people.
    """

    train: dict[str, PositiveInt] = Field(min_length=2)
    test: dict[str, PositiveInt]
    pictures: PositiveInt = 5
    folds: int = Field(default=5, ge=2)

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        if self.train.keys() != self.test.keys():
            raise ValueError("train and test must name the same classes.")
        if min(self.train.values()) < self.folds:
            raise ValueError(f"{self.folds} folds need as many training people of each class.")
        return self

    def draw(self, data: Any, key: TrialKey) -> tuple[Trial, Answers]:
        train: list[int] = []
        test: list[int] = []
        for label in sorted(self.train):
            rng = key.rng(f"class {label}")
            people = rng.permutation(np.unique(data["groups"][data["y"] == label]))
            wanted = self.train[label] + self.test[label]
            if len(people) < wanted:
                raise InputError(
                    f"train and test ask for {wanted} people of the class {label!r}, but there are "
                    f"{len(people)}. The classes are: {', '.join(np.unique(data['y']))}."
                )
            albums = [rng.permutation(np.flatnonzero(data["groups"] == p)) for p in people[:wanted]]
            train += [album[0] for album in albums[: self.train[label]]]
            test += [row for album in albums[self.train[label] :] for row in album[: self.pictures]]

        X, y = data["X"][train], data["y"][train]
        folds = StratifiedKFold(self.folds, shuffle=True, random_state=key.seed("folds"))
        trial = Trial(key=key, X=X, y=y, splits=list(folds.split(X, y)), X_test=data["X"][test])
        return trial, Answers(data["y"][test])
