"""Turn validated studies into a plan, by stamping each step with what it depends on."""

import os
import pkgutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nsl.datasets.downloads import fingerprint
from nsl.errors import InputError
from nsl.experiments.options import Options, check_names, walk
from nsl.experiments.params import parse_params
from nsl.experiments.source import Source
from nsl.experiments.study import Setting, Study
from nsl.workflow.imports import Stamper
from nsl.workflow.jobs import STEPS
from nsl.workflow.plan import PARAMS, Plan, Series, SettingPlan, SourcePlan, Step, StudyPlan
from nsl.workflow.stamps import NO_STAMP, PACKAGE_PARENT, Stamp, digest, join

#: Keys of a study that say how it is run, and have no bearing on its results.
_OPERATIONAL = ("demo", "inputs", "trials_per_job", "mem_mb", "minutes")
_RESERVED = ("all", "demo", "page", "result_file", *STEPS)


def make_plan(params: bytes) -> Plan:
    """Validate the contents of params.yaml, and plan every study."""
    stamper = Stamper()
    planned = {}
    watched: dict[str, str] = {}
    for name, study in parse_params(params, str(PARAMS)).items():
        planner = _StudyPlanner(stamper)
        try:
            _check_names(study)
            planned[name] = planner.plan(study)
            _check_inputs(study, planner.users_files)
        except ValueError as fault:
            raise InputError(f"{PARAMS}:\n  studies.{name}: {fault}") from None
        watched |= planner.users_files
    return Plan(
        studies=planned,
        compile=Step(label="solver", stamp=stamper.stamp([STEPS["compile"]]), arguments={}),
        report=stamper.stamp(["nsl.report.page"]),
        stamp=Stamp(files=watched, libraries={}),
    )


def _check_names(study: Study) -> None:
    if study.name in _RESERVED:
        raise ValueError("a rule or target has this name. Choose another.")
    figures = pkgutil.iter_modules([str(PACKAGE_PARENT / "nsl" / "report" / "figures")])
    check_names(study.figures, [module.name for module in figures], "figure")


def _check_inputs(study: Study, users_files: Iterable[str]) -> None:
    """Refuse a study whose results DVC could take for current when they are not."""
    if study.inputs is None:
        raise ValueError(
            "the key 'inputs' is missing. It names the file or folder that DVC watches for this "
            "study; one that reads no files has 'inputs: data/builtin'."
        )
    for name in users_files:
        if not Path(os.path.normpath(Path.cwd() / name)).is_relative_to(study.inputs.absolute()):
            raise ValueError(
                f"DVC would not notice a change to {name}, which lies outside 'inputs: "
                f"{study.inputs}'. Put the study's own files in one folder, and name that."
            )


class _StudyPlanner:
    def __init__(self, stamper: Stamper) -> None:
        self._stamper = stamper
        #: Checksums of the data and the modules, other than nsl's, that the study's steps read.
        self.users_files: dict[str, str] = {}

    def _stamp(self, rule: str, *options: Any, modules: tuple[str, ...] = ()) -> Stamp:
        nested = [value for value in walk(options) if isinstance(value, Options)]
        imported = [STEPS[rule], *modules, *(name for value in nested for name in value.modules())]
        paths = [value for value in walk(options) if isinstance(value, Path)]
        stamp = self._stamper.stamp(imported, paths)
        self.users_files |= {k: v for k, v in stamp["files"].items() if not k.startswith("nsl/")}
        return stamp

    def plan(self, study: Study) -> StudyPlan:
        settings = {name: self._setting(study, setting) for name, setting in study.settings.items()}
        options = {key: value for key, value in study.plain().items() if key not in _OPERATIONAL}
        figures = tuple(f"nsl.report.figures.{name}" for name in ["intervals", *study.figures])
        stamp = self._stamp("evaluate", study.measure, modules=figures)
        fits = {name: setting["fits"] for name, setting in settings.items()}
        arguments = {
            "study": options | {"exports": []},
            "fits": fits,
            "versions": _versions(settings),
        }
        evaluate = Step(label=study.name, stamp=stamp, arguments=arguments)
        export = None
        if study.exports:
            stamp = self._stamp("export", study.settings, study.measure, study.exports)
            export = Step(label=study.name, stamp=stamp, arguments={"study": options})
        return StudyPlan(
            digest=digest([evaluate, export]),
            demo=study.demo,
            seed=study.seed,
            trials=study.trials,
            trials_per_job=study.trials_per_job,
            resources={"mem_mb": study.mem_mb, "runtime": study.minutes},
            settings=settings,
            evaluate=evaluate,
            export=export,
        )

    def _setting(self, study: Study, setting: Setting) -> SettingPlan:
        data = self._source(setting.data) if setting.data else None
        pools = {name: self._source(source) for name, source in setting.pools.items()}
        trials = [study.seed, study.name, data, pools, setting.split.plain()]
        series: dict[str, Series] = {}
        fits = {}
        for name in setting.methods:
            lineage = setting.lineage(name)
            methods = [setting.methods[member] for member in lineage]
            stamp = self._stamp("fit", setting.split, methods)
            needs = []
            for start, method in enumerate(methods):
                for position, work in enumerate(method.ahead(setting.split)):
                    own = self._stamp(work.rule, setting.split, work)
                    needs.append(digest([trials, type(work).__name__, work.plain(), own]))
                    # Its job finds the options through the method, so both must stay as they are.
                    series[needs[-1]] = Series(
                        rule=work.rule,
                        stamp=join([own, stamp]),
                        lineage=lineage[start:],
                        position=position,
                        needs=[],
                    )
            fits[name] = digest([trials, [method.plain() for method in methods], needs, stamp])
            series[fits[name]] = Series(
                rule="fit", stamp=stamp, lineage=lineage, position=None, needs=needs
            )
        return SettingPlan(
            options=setting.plain(), data=data, pools=pools, series=series, fits=fits
        )

    def _source(self, source: Source) -> SourcePlan:
        acquire = None
        if source.downloads:
            # No code is stamped: the checksums alone say whether the files are the right ones.
            acquire = Step(
                label=source.kind,
                stamp=NO_STAMP,
                arguments={"kind": source.kind, "contents": fingerprint(source.downloads)},
            )
        stamp = self._stamp("preprocess", source)
        preprocess = Step(label=source.kind, stamp=stamp, arguments={"source": source.plain()})
        return SourcePlan(acquire=acquire, preprocess=preprocess)


def _versions(settings: dict[str, SettingPlan]) -> dict[str, dict[str, str]]:
    """Return the versions of the data and the code, for the report."""
    sources = [
        source
        for setting in settings.values()
        for source in [setting["data"], *setting["pools"].values()]
        if source
    ]
    read = join(source["preprocess"]["stamp"] for source in sources)
    fitted = join(s["stamp"] for setting in settings.values() for s in setting["series"].values())
    data = {name: value for name, value in read["files"].items() if not name.endswith(".py")}
    for source in sources:
        if source["acquire"]:
            data[source["acquire"]["label"]] = source["acquire"]["arguments"]["contents"]
    shown = ("nsl", "numpy", "scipy", "scikit-learn", "numba", "mne", "scikit-image")
    libraries = read["libraries"] | fitted["libraries"]
    return {
        "data": {
            name: f"sha256:{value[:16]}"
            for name, value in data.items()
            if not name.startswith("nsl/")
        },
        "code": {name: libraries[name] for name in shown if name in libraries}
        | {"digest": digest([read, fitted])},
    }
