"""Move a study's files into ``results``, unless its inputs have changed since they were planned."""

from nsl.workflow.jobs import load
from nsl.workflow.plan import check_unchanged, current_plan
from nsl.workflow.results import publish


def run(study: str, digest: str, parts: list[str]) -> None:
    """Publish the files that the outputs `parts` hold."""
    check_unchanged(current_plan(), {study: digest})
    publish(study, digest, {name: file for part in parts for name, file in load(part).items()})
