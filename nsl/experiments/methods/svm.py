"""The plain SVM."""

from dataclasses import replace

from nsl.experiments.kernel_method import KernelMethod, projections
from nsl.experiments.trial import Outcome, Trial
from nsl.svm.svc import SVC


class Svm(KernelMethod):
    """An SVM on the labeled rows alone."""

    def fit(self, trial: Trial, base: Outcome | None) -> Outcome:
        outcome = self.tune(trial, SVC(), base)
        return replace(outcome, arrays=projections(trial, outcome))
