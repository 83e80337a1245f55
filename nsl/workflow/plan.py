"""The plan: params.yaml, validated, with a digest for everything that it asks for.

Making a plan imports every library that the studies use. It is therefore kept, under a key of all
that it was made from, so that a run with nothing to do imports none of them.
"""

import hashlib
import json
import subprocess
import sys
from pathlib import Path
from typing import Any, TypedDict

from nsl.errors import InputError
from nsl.workflow.jobs import WORK, command, write_json
from nsl.workflow.stamps import PACKAGE_PARENT, Stamp, changes, checksum, digest

PARAMS = Path("params.yaml")


class Step(TypedDict):
    """A job but for its inputs."""

    label: str
    stamp: Stamp
    arguments: dict[str, Any]


class SourcePlan(TypedDict):
    """How a data set is made ready."""

    acquire: Step | None
    preprocess: Step


class Series(TypedDict):
    """Something that is computed on each trial of a setting: a method's fit, or shared work."""

    rule: str
    stamp: Stamp
    #: The method that it belongs to, then those that this one builds on.
    lineage: list[str]
    #: For shared work, its position in the method's ``ahead``.
    position: int | None
    #: The digests of the shared work that must be done first.
    needs: list[str]


class SettingPlan(TypedDict):
    """A setting's options, and what is computed in it, by digest."""

    options: dict[str, Any]
    data: SourcePlan | None
    pools: dict[str, SourcePlan]
    series: dict[str, Series]
    #: The digest of each method's series.
    fits: dict[str, str]


class StudyPlan(TypedDict):
    """A study; `digest` covers all that its published files depend on."""

    digest: str
    demo: bool
    seed: int
    trials: int
    trials_per_job: int
    resources: dict[str, int]
    settings: dict[str, SettingPlan]
    evaluate: Step
    export: Step | None


class Plan(TypedDict):
    """Every study; `stamp` covers what the plan was made from, beyond its key."""

    studies: dict[str, StudyPlan]
    compile: Step
    report: Stamp
    stamp: Stamp


def current_plan() -> Plan:
    """Return the plan for params.yaml, the code and the users' files as they are now."""
    try:
        params = PARAMS.read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot read {PARAMS} ({error.strerror}). Run this in a project's folder; "
            "`nsl init DIR` makes one."
        ) from None
    installed = installation()
    kept = WORK / "plans" / f"{digest([hashlib.sha256(params).hexdigest(), installed])}.json"
    if kept.exists():
        plan: Plan = json.loads(kept.read_bytes())
        if not changes(plan["stamp"]):
            return plan

    # In a new process: this one may hold modules that have been edited since it imported them.
    planner = subprocess.run(command("plan"), input=params, capture_output=True)
    if planner.returncode:
        raise InputError(planner.stderr.decode(errors="replace").strip() or "Planning was killed.")
    plan = json.loads(planner.stdout)
    if installation() != installed:
        raise InputError("The code changed while it was being read. Run again.")
    write_json(kept, plan)
    return plan


def check_unchanged(plan: Plan, digests: dict[str, str]) -> None:
    """Raise InputError if a study's digest in `plan` is no longer the one given."""
    for name, expected in digests.items():
        if name not in plan["studies"] or plan["studies"][name]["digest"] != expected:
            raise InputError(
                f"The parameters, data or code of {name} changed during this run. Run again; "
                "what is still valid will be reused."
            )


def installation() -> str:
    """Identify the code of nsl, and the versions of all that is installed beside it."""
    distributions = {path.name for folder in sys.path for path in Path(folder).glob("*.dist-info")}
    return digest([checksum(PACKAGE_PARENT / "nsl"), sorted(distributions)])
