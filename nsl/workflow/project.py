"""Where the files of a project come from: the checkout, or the copy of them in a wheel."""

from nsl.workflow.stamps import PACKAGE_PARENT

_PACKAGED = PACKAGE_PARENT / "nsl" / "_project"
#: The folder with the Snakefile, dvc.yaml, params.yaml and the rest that hatch.toml lists.
TEMPLATE = _PACKAGED if _PACKAGED.is_dir() else PACKAGE_PARENT
WORKFLOW = TEMPLATE / "workflow"
