"""The pool that the transductive methods label."""

from nsl._typing import Table
from nsl.experiments.trial import Skip, Trial


def unlabeled_rows(trial: Trial) -> Table:
    """Return the trial's pool ``X_unlabeled``, or skip the method that asks for it."""
    rows = trial.pools.get("X_unlabeled")
    if rows is None or rows.shape[0] == 0:
        raise Skip("there are no unlabeled rows")
    return rows
