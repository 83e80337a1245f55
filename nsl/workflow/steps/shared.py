"""Do shared work ahead of the fits: generate a Universum, or estimate densities."""

from functools import cache
from typing import Any

from nsl.workflow.jobs import load
from nsl.workflow.tasks import Task


def run(tasks: list[dict[str, Any]]) -> dict[tuple[str, int], Any]:
    """Return the results by digest and trial."""
    results = {}
    load_once = cache(load)
    for task in map(Task.model_validate, tasks):
        works = task.shared_work()
        for trial, _ in task.draw(load_once):
            for series, work in works.items():
                results[series, trial.key.number] = trial.shared(work)
    return results
