"""MODE=reproduce."""

import platform
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nmt_keras_ol.command.results import versions
from nmt_keras_ol.command.run import Run
from nmt_keras_ol.command.terminal import results_console
from nmt_keras_ol.errors import InputError
from nmt_keras_ol.experiments.cells import Store
from nmt_keras_ol.experiments.conclusions import BASELINE, Conclusions
from nmt_keras_ol.experiments.pool import Pool
from nmt_keras_ol.experiments.report import edge_warnings, publish
from nmt_keras_ol.experiments.schedule import run_missing
from nmt_keras_ol.modes.research.duration import forecast
from nmt_keras_ol.modes.research.experiment_task import TaskPlan


class Reproduce:
    """The mode: it gets the corpora, trains, tunes and tests each rule, and writes the report."""

    def __init__(self, run: Run) -> None:
        self._run = run
        experiment = run.settings.experiment
        self._store = Store(run.files.store_path / "cells", experiment.reuse_old_runs)
        self._report = run.output(None, "report.html")
        self._plans: list[TaskPlan] = []
        self._waiting: list[TaskPlan] = []  # For their corpora
        for number, keys in enumerate(experiment.tasks or [{}], 1):
            try:
                self._plans.append(plan := TaskPlan(run, keys, self._store, self._plans))
                if plan.lacks_its_corpus:
                    self._waiting.append(plan)
                else:
                    plan.read()
            except InputError as error:
                place = f"TASKS, task {number}: " if experiment.tasks else ""
                raise InputError(f"{place}{error}") from None
        if len({plan.name for plan in self._plans}) < len(self._plans):
            raise InputError("TASKS: two tasks have the same name; give each a NAME")
        self._pool = Pool(self._store, experiment.jobs, experiment.dask_address)

    def __call__(self) -> None:
        missing = self._get_corpora()
        self._plans = [plan for plan in self._plans if plan.name not in missing]
        if self._plans:
            self._say_how_long()
            self._experiment(missing)
        if missing:
            outcome = "The report lacks" if self._plans else "There is no corpus for"
            remedies = ". ".join(dict.fromkeys(missing.values()))
            raise InputError(f"{outcome} {', '.join(missing)}. {remedies}")

    def _get_corpora(self) -> dict[str, str]:
        """Try once for each corpus. Returns the tasks that are left without, and the reasons."""
        faults: dict[Path, str] = {}
        missing = {}
        for plan in self._waiting:
            download = plan.download
            assert download
            if plan.lacks_its_corpus and download.folder not in faults:
                try:
                    download.make()
                except InputError as error:
                    faults[download.folder] = str(error)
                    self._run.terminal.warn(f"{download.folder} is left out. {error}")
            if download.folder in faults:
                missing[plan.name] = faults[download.folder]
            else:
                plan.read()
        owners = {plan.name: plan.model_owner.name for plan in self._plans}
        return missing | {name: missing[of] for name, of in owners.items() if of in missing}

    def _say_how_long(self) -> None:
        trainings, runs = [], []
        for its_trainings, its_runs in (plan.work_left(self._pool) for plan in self._plans):
            trainings += its_trainings
            runs += its_runs
        if runs and self._run.settings.run.verbose:
            self._run.terminal.log(forecast(trainings, runs, self._run.settings.experiment.jobs))

    def _experiment(self, missing: Mapping[str, str]) -> None:
        tasks = [plan.trained() for plan in self._plans]
        for line in run_missing(tasks, self._store, self._pool):
            self._run.terminal.log(line)
        conclusions = [
            Conclusions(
                task, self._store, plan.run.languages, plan.counts(), plan.run.corpus.is_synthetic
            )
            for task, plan in zip(tasks, self._plans, strict=True)
        ]
        for warning in edge_warnings(conclusions):
            self._run.terminal.warn(warning)
        tables = publish(conclusions, self._provenance(conclusions), self._report, missing)
        console = results_console()
        console.print("\n".join(tables["table-6.7"].markdown()))
        console.print(f"\nReport: {self._report}, with its tables and figures beside it")

    def _provenance(self, conclusions: Sequence[Conclusions]) -> dict[str, dict[str, Any]]:
        machine = {"python": platform.python_version(), "platform": platform.platform()}
        sections: dict[str, dict[str, Any]] = {"Versions": versions() | machine}
        for plan, task in zip(self._plans, conclusions, strict=True):
            models = {
                f"seed {seed}": f"{baseline.path} ({baseline.key})"
                for seed, baseline in task.task.baselines.items()
            }
            signatures = task.evaluations[BASELINE].signatures()
            sections[f"{task.name}: seeds, models and metric signatures"] = models | signatures
            sections[f"{task.name}: all settings"] = plan.all_settings()
        return sections
