"""A method that costs nothing, notes each fit in a journal, and can be held up or made to fail."""

import os
import time
from pathlib import Path

from nsl.experiments.roles import Method
from nsl.experiments.trial import Outcome

SLOPE = 1


class Threshold(Method):
    at: float
    broken: bool = False

    def fit(self, trial, base):
        if self.broken:
            raise RuntimeError("this method is broken")
        journal = Path(os.environ["TOY_JOURNAL"])
        with journal.open("a") as stream:
            print(trial.key.study, self.at, trial.key.number, file=stream)
        while journal.with_name("hold").exists():
            time.sleep(0.05)
        return Outcome(1.0 * (SLOPE * trial.X_test[:, 0] > self.at), params={"at": self.at})
