"""Find the jobs that stand between what is on disk and what the plan asks for."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from nsl.workflow.jobs import Job, finished_jobs
from nsl.workflow.plan import PARAMS, Plan, SourcePlan, Step
from nsl.workflow.results import is_published, page_is_current
from nsl.workflow.stamps import NO_STAMP, join

_SHARED_RULES = ("universum", "densities")


class _Need(NamedTuple):
    """Series, by digest, to compute on one trial of one setting."""

    setting: str
    trial: int
    series: tuple[str, ...]


class Schedule:
    """Submits jobs on demand, each study's once."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._publishing: dict[str, list[str]] = {}

    def target(self, name: str, studies: Sequence[str]) -> list[str]:
        """Return the files to ask of Snakemake so that `studies` and the report are current."""
        for study in studies:
            if study not in self._publishing:
                self._publishing[study] = self._publish(study)
        pending = [output for study in studies for output in self._publishing[study]]
        if not pending and page_is_current(self._plan):
            return [str(PARAMS)]  # A rule without inputs would count as work to do.
        return [_again(_job("report", Step(label=name, stamp=NO_STAMP, arguments={}), pending))]

    def _publish(self, name: str) -> list[str]:
        study = self._plan["studies"][name]
        if is_published(name, study["digest"]):
            return []
        batches = _Batches(self._plan, name).fits()
        files = _job("evaluate", study["evaluate"], batches, batches=batches).submit()
        if study["export"]:
            source = next(iter(study["settings"].values()))["data"]
            data = _preprocessed(source) if source else None
            inputs = [files, *filter(None, [data])]
            export = _job("export", study["export"], inputs, results=files, data=data)
            files = replace(export, resources=study["resources"]).submit()
        step = Step(label=name, stamp=NO_STAMP, arguments={"digest": study["digest"]})
        return [_again(_job("publish", step, [files], study=name, files=files))]


class _Batches:
    """Covers one study's trials with the batches that exist, and with new ones for the rest."""

    def __init__(self, plan: Plan, name: str) -> None:
        self._compile = plan["compile"]
        self._name = name
        self._study = plan["studies"][name]
        #: The output that holds each series on each trial.
        self._holder: dict[tuple[str, int], str] = {}
        for rule in (*_SHARED_RULES, "fit"):
            for output, job in finished_jobs(rule, name):
                self._register(output, job)

    def fits(self) -> list[str]:
        """Return outputs that together hold every fit."""
        wanted = [
            _Need(name, trial, tuple(setting["fits"].values()))
            for trial in range(self._study["trials"])
            for name, setting in self._study["settings"].items()
        ]
        missing = list(self._missing(wanted))
        n_jobs = -(-len(missing) // self._study["trials_per_job"])
        for index in range(n_jobs):
            batch = missing[index * len(missing) // n_jobs : (index + 1) * len(missing) // n_jobs]
            self._submit("fit", batch, inputs=self._shared(batch))
        return self._holders(wanted)

    def _shared(self, fits: list[_Need]) -> list[str]:
        """Return outputs that together hold the shared work that `fits` need."""
        outputs = []
        for rule in _SHARED_RULES:
            wanted = []
            for need in fits:
                series = self._study["settings"][need.setting]["series"]
                before = (work for fit in need.series for work in series[fit]["needs"])
                wanted.append(
                    need._replace(series=tuple(w for w in before if series[w]["rule"] == rule))
                )
            if missing := list(self._missing(wanted)):
                self._submit(rule, missing, inputs=[])
            outputs += self._holders(wanted)
        return outputs

    def _missing(self, wanted: list[_Need]) -> Iterator[_Need]:
        """Drop what is held already, and what an earlier setting has in common with a later one."""
        covered = set(self._holder)
        for need in wanted:
            series = tuple(s for s in dict.fromkeys(need.series) if (s, need.trial) not in covered)
            covered.update((s, need.trial) for s in series)
            if series:
                yield need._replace(series=series)

    def _holders(self, wanted: list[_Need]) -> list[str]:
        return sorted({self._holder[s, need.trial] for need in wanted for s in need.series})

    def _submit(self, rule: str, needs: list[_Need], inputs: list[str]) -> None:
        trials_by_task = defaultdict(list)
        provides = defaultdict(list)
        for need in needs:
            trials_by_task[need.setting, need.series].append(need.trial)
            for series in need.series:
                provides[series].append(need.trial)
        tasks = [self._task(*task, trials) for task, trials in trials_by_task.items()]
        stamp = join(
            self._study["settings"][setting]["series"][series]["stamp"]
            for setting, members in trials_by_task
            for series in members
        )
        sources = {
            path for task in tasks for path in [task["data"], *task["pools"].values()] if path
        }
        uses_solver = any(name.startswith("nsl/_solver/") for name in stamp["files"])
        compiled = (
            [_job("compile", self._compile, []).submit()] if uses_solver and rule == "fit" else []
        )
        job = Job(
            rule=rule,
            label=self._name,
            stamp=stamp,
            arguments={"tasks": tasks, "shared": inputs} if rule == "fit" else {"tasks": tasks},
            inputs=[*sorted(sources), *inputs, *compiled],
            provides=dict(provides),
            resources=self._study["resources"],
        )
        self._register(job.submit(), job)

    def _task(self, name: str, series: tuple[str, ...], trials: list[int]) -> dict[str, Any]:
        """Describe a `nsl.workflow.tasks.Task`, with no more methods than it needs."""
        setting = self._study["settings"][name]
        planned = setting["series"]
        before = [work for member in series for work in planned[member]["needs"]]
        used = {method for member in [*series, *before] for method in planned[member]["lineage"]}
        methods = {m: entry for m, entry in setting["options"]["methods"].items() if m in used}
        return {
            "setting": {"split": setting["options"]["split"], "methods": methods},
            "seed": self._study["seed"],
            "study": self._name,
            "trials": trials,
            "data": _preprocessed(setting["data"]) if setting["data"] else None,
            "pools": {pool: _preprocessed(source) for pool, source in setting["pools"].items()},
            "methods": {s: planned[s]["lineage"][0] for s in series if planned[s]["rule"] == "fit"},
            "works": {
                s: [planned[s]["lineage"][0], planned[s]["position"]]
                for s in [*series, *before]
                if planned[s]["rule"] != "fit"
            },
        }

    def _register(self, output: str, job: Job) -> None:
        for series, trials in job.provides.items():
            for trial in trials:
                self._holder.setdefault((series, trial), output)


def _preprocessed(source: SourcePlan) -> str:
    step = source["acquire"]
    if step is None:
        return _job("preprocess", source["preprocess"], []).submit()
    # The files may have gone since they were last acquired. Checking them again is cheap.
    acquire = _job("acquire", step, [])
    output = _job("preprocess", source["preprocess"], [acquire.submit()]).submit()
    if not Path(output).exists():
        _again(acquire)
    return output


def _job(rule: str, step: Step, inputs: list[str], **arguments: Any) -> Job:
    arguments = step["arguments"] | arguments
    return Job(
        rule=rule, label=step["label"], stamp=step["stamp"], arguments=arguments, inputs=inputs
    )


def _again(job: Job) -> str:
    """Submit a job whose real work lies outside its output, so that it runs even if it has run."""
    output = job.submit()
    Path(output).unlink(missing_ok=True)
    return output
