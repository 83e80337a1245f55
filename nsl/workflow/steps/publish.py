"""Move a study's files into ``results``, unless its inputs have changed since they were planned."""

from nsl.workflow.jobs import load
from nsl.workflow.plan import check_unchanged, current_plan
from nsl.workflow.results import publish


def run(study: str, digest: str, files: str) -> None:
    """Publish the files that the output `files` holds."""
    check_unchanged(current_plan(), {study: digest})
    publish(study, digest, load(files))
