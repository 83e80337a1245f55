"""The plain SVM that suits a user's table."""

from dataclasses import replace

from scipy import sparse

from nsl.experiments.kernel_method import KernelMethod, projections
from nsl.experiments.own_data.least_squares import LeastSquaresSVM
from nsl.experiments.trial import Outcome, Trial
from nsl.experiments.tuning import tune
from nsl.svm.svc import SVC


class Plain(KernelMethod):
    """An SVM whose kernel is, unless given, linear for sparse rows and RBF for dense ones.

    A continuous target gets a least-squares SVM.
    """

    def fit(self, trial: Trial, base: Outcome | None) -> Outcome:
        if trial.y.dtype.kind == "f":
            return tune(trial, LeastSquaresSVM(), self.stages(base))
        outcome = self.tune(
            trial, SVC(kernel="linear" if sparse.issparse(trial.X) else "rbf"), base
        )
        return replace(outcome, arrays=projections(trial, outcome))
