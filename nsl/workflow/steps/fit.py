"""Tune and fit methods on a batch of trials, and predict the test rows."""

from functools import cache
from typing import Any

from nsl.experiments.runner import Record, run_trial
from nsl.workflow.jobs import load
from nsl.workflow.tasks import Task


def run(tasks: list[dict[str, Any]], shared: list[str]) -> dict[tuple[str, int], Record]:
    """Return the records by digest and trial; `shared` names the outputs of the shared work."""
    done = {place: result for output in shared for place, result in load(output).items()}
    records = {}
    load_once = cache(load)
    for task in map(Task.model_validate, tasks):
        works = task.shared_work()
        for trial, answers in task.draw(load_once):
            number = trial.key.number
            for series, work in works.items():
                trial.remember(work, done[series, number])
            by_method = run_trial(task.setting, task.methods.values(), trial, answers)
            for series, method in task.methods.items():
                records[series, number] = by_method[method]
    return records
