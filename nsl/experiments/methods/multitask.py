"""The multi-task SVM, SVM+MTL."""

from typing import Literal

from nsl.experiments.correcting import CorrectingMethod
from nsl.experiments.tasks import with_task_column
from nsl.experiments.trial import Outcome, Trial
from nsl.svm.multitask import MultiTaskSVC


class Multitask(CorrectingMethod):
    """A common function, plus a correcting function for each of the trial's tasks."""

    unseen_task: Literal["error", "shared"] = "error"

    def fit(self, trial: Trial, base: Outcome | None) -> Outcome:
        estimator = MultiTaskSVC(
            task_column=0, correcting_kernel=self.correcting_kernel, unseen_task=self.unseen_task
        )
        return self.tune(with_task_column(trial), estimator, base)
