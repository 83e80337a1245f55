"""One SVM for each task."""

from nsl.experiments.kernel_method import KernelMethod
from nsl.experiments.tasks import meets_unseen_task, with_task_column
from nsl.experiments.trial import Outcome, Skip, Trial
from nsl.experiments.wrapped import tune_wrapped
from nsl.svm.per_task import PerTask
from nsl.svm.svc import SVC


class PerTaskSvm(KernelMethod):
    """Independent SVMs, with parameters that are chosen for all tasks together."""

    def fit(self, trial: Trial, base: Outcome | None) -> Outcome:
        if meets_unseen_task(trial):
            raise Skip("a task to predict has no training rows")
        return tune_wrapped(self, with_task_column(trial), PerTask(SVC(), task_column=0), base)
