# A job is described by work/<rule>/<job>.json, which nsl.workflow writes when a target asks for it.
import os
import sys

from snakemake.exceptions import WorkflowError

from nsl.errors import InputError
from nsl.workflow.jobs import Job
from nsl.workflow.session import Session, launch, pending_inputs


def or_exit(action):
    """Call `action`; a fault of the user's ends the run with its message and no traceback."""
    try:
        return action()
    except (InputError, OSError) as error:
        sys.exit(str(error))


def inputs_of_target(target):
    return lambda wildcards: or_exit(lambda: session.request(target))


def inputs_of(rule):
    return lambda wildcards: pending_inputs(f"work/{rule}/{wildcards.job}.pkl")


def set_by_study(rule, resource):
    return lambda wildcards: Job.making(f"work/{rule}/{wildcards.job}.pkl").resources[resource]


def execute(output, log, threads):
    if failure := launch(output[0], log[0], threads):
        raise WorkflowError(failure)


if config:
    sys.exit(
        "--config and --configfile are not read: DVC could not see such a change. "
        "Edit params.yaml, or use `dvc exp run -S KEY=VALUE`."
    )

# It would keep jobs from finding the checkout's code and the user's own modules.
os.environ.pop("PYTHONSAFEPATH", None)

# On a cluster, each job reads this file again. Only the run that submitted it reads params.yaml.
session = or_exit(Session) if workflow.is_main_process else None


wildcard_constraints:
    job=r"[\w.-]+",
