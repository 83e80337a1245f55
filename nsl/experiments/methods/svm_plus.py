"""SVM+, which learns with privileged features, privileged groups or both."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import _safe_indexing

from nsl._folds import HeldOut, Params, join, predict_folds
from nsl._typing import Array, Split, Table
from nsl.experiments.correcting import CorrectingMethod
from nsl.experiments.kernel_method import final_step
from nsl.experiments.trial import Outcome, Skip, Trial
from nsl.experiments.wrapped import bare, prefixed, tune_wrapped
from nsl.svm.plus import SVCPlus


class SvmPlus(CorrectingMethod):
    """SVM+ on the trial's aligned ``X_privileged`` and ``privileged_groups``.

    A transformer in the trial's context under ``privileged_preprocessing`` is fitted to the
    privileged features within each fold.
    """

    def fit(self, trial: Trial, base: Outcome | None) -> Outcome:
        names = ("X_privileged", "privileged_groups")
        privileged = {name: trial.aligned[name] for name in names if name in trial.aligned}
        if not privileged:
            raise Skip("there are no privileged features or groups")
        estimator = SVCPlus(correcting_kernel=self.correcting_kernel)
        transformer = trial.context.get("privileged_preprocessing")
        if transformer is None or "X_privileged" not in privileged:
            return self.tune(trial, estimator, base, privileged)

        outcome = tune_wrapped(self, trial, _Preprocessed(estimator, transformer), base, privileged)
        # Prediction needs no privileged features, and so no wrapper.
        wrapper = final_step(outcome.model)
        if wrapper is outcome.model:
            return replace(outcome, model=wrapper.estimator_)
        outcome.model.steps[-1] = ("svcplus", wrapper.estimator_)
        return outcome


class _Preprocessed(ClassifierMixin, BaseEstimator):
    """An SVM+ whose privileged features pass through a transformer fitted on the training rows."""

    def __init__(self, estimator: SVCPlus, transformer: BaseEstimator) -> None:
        self.estimator = estimator
        self.transformer = transformer

    def fit(
        self, X: Table, y: Array, X_privileged: Table, privileged_groups: Array | None = None
    ) -> Self:
        features = clone(self.transformer).fit_transform(X_privileged)
        self.estimator_ = clone(self.estimator)
        self.estimator_.fit(X, y, X_privileged=features, privileged_groups=privileged_groups)
        self.classes_ = self.estimator_.classes_
        return self

    def predict(self, X: Table) -> Array:
        return self.estimator_.predict(X)

    def decision_function(self, X: Table) -> Array:
        return self.estimator_.decision_function(X)

    def _predict_folds(
        self,
        candidates: Sequence[Params],
        X: Table,
        y: Array,
        splits: Sequence[Split],
        fit_params: Params,
    ) -> HeldOut:
        inner = [bare(candidate) for candidate in candidates]
        by_split = [
            predict_folds(
                self.estimator, inner, X, y, [split], self._fitted_on(split[0], fit_params)
            )
            for split in splits
        ]
        return join(by_split, axis=1)

    def _default_grids(self, X: Table, y: Array, fit_params: Params) -> list[dict[str, Any]]:
        grids = self.estimator._default_grids(X, y, self._fitted_on(slice(None), fit_params))
        return [prefixed(grid) for grid in grids]

    def _fitted_on(self, rows: Array | slice, fit_params: Params) -> Params:
        """Transform the privileged features of all rows, as learnt from `rows`."""
        features = fit_params["X_privileged"]
        transformer = clone(self.transformer).fit(_safe_indexing(features, rows))
        return {**fit_params, "X_privileged": transformer.transform(features)}
