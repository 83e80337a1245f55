# Every study in params.yaml is a target. So are `all` (the default), `demo` and `page`.
import sys

# A checkout comes before any installed nsl, so that a DVC experiment runs its own code.
sys.path.insert(0, str(workflow.basedir))

from nsl.workflow.project import WORKFLOW


include: WORKFLOW / "rules/common.smk"
include: WORKFLOW / "rules/targets.smk"
include: WORKFLOW / "rules/data.smk"
include: WORKFLOW / "rules/trials.smk"
include: WORKFLOW / "rules/results.smk"


rule all:
    input:
        inputs_of_target("all"),
    localrule: True
