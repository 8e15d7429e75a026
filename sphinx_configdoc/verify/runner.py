"""Run a target in child processes, and say what came of each run."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..model import limits
from ..model.entry import Entry, TargetInfo
from ..model.problems import Code, refuse
from ..source.literals import same_value

_CHILD = Path(__file__).with_name("child") / "__init__.py"
#: Loads the child under a name that no target has, with no folder of the target's on the path.
_START = """
import sys
sys.path[:] = filter(None, sys.path)
import importlib.util
spec = importlib.util.spec_from_file_location("_configdoc_child", sys.argv[1])
sys.modules[spec.name] = child = importlib.util.module_from_spec(spec)
spec.loader.exec_module(child)
child.main()
"""


@dataclass(frozen=True)
class Trial:
    """The conditions of a run."""

    variables: tuple[tuple[str, str], ...] = ()
    #: Code sets the option before it is read.
    assigns: bool = False

    def __str__(self) -> str:
        settings = [f"{name}={text!r}" for name, text in self.variables]
        return " and ".join(settings)


@dataclass(frozen=True)
class Observation:
    """What a run showed of one option."""

    #: The values that it may be taken to have. An option object can offer several.
    literals: Sequence[str] = ()
    #: A value that is none of them is wrong, and not just written in another form.
    is_sure: bool = False
    #: The class of the exception that kept the value from being had.
    raised: str | None = None

    def shows(self, literal: str) -> bool:
        """Return whether the option has this value."""
        return any(same_value(literal, seen) for seen in self.literals)


@dataclass(frozen=True)
class ImportFailure:
    """Why an import did not finish."""

    #: The class of the exception. None if there was none: the process died, or ran out of time.
    kind: str | None
    message: str
    #: The file and line of each frame, outermost first.
    places: Sequence[tuple[str, int]] = ()


@dataclass(frozen=True)
class Result:
    """What a run showed of the options that it was asked about."""

    seen: Mapping[str, Observation] = field(default_factory=dict)
    failure: ImportFailure | None = None

    def observation_of(self, name: str) -> Observation:
        """Return what was seen of one option, which may be nothing."""
        if self.failure:
            return Observation(raised=self.failure.kind)
        return self.seen.get(name, Observation())


#: The options to look at in each trial.
Plan = Mapping[Trial, Sequence[Entry]]


class Runner:
    """Imports one target with one Python."""

    def __init__(self, reading: TargetInfo, search_paths: Sequence[str], python: str, given: Mapping[str, str]) -> None:
        self._given = given
        self._python = python
        module, _, inner = reading.target.partition(":")
        first_paths, last_paths = _import_paths(reading, search_paths)
        self._request = {"module": module, "inner": inner, "first_paths": first_paths, "last_paths": last_paths}

    def run_alone(self, trial: Trial, entries: Sequence[Entry]) -> Result:
        """Run one trial in a process of its own."""
        return _result(self._answers(_as_json(trial, entries), [])["run"])

    def run_together(self, plan: Plan) -> dict[Trial, Result]:
        """Run the trial without variables, and as many of the others as can share its import."""
        trials = [trial for trial in plan if trial != Trial()]
        usual_trial = _as_json(Trial(), plan.get(Trial(), ()))
        answers = self._answers(usual_trial, [_as_json(trial, plan[trial]) for trial in trials])
        results = {Trial(): _result(answers["run"])}
        changed_later = _changed_later(answers)
        touched_later = set(answers["run"].get("touched_later", ()))
        for number, trial in enumerate(trials):
            names = [entry.option.name for entry in plan[trial]]
            ended_too_early = changed_later.intersection(names) or touched_later.intersection(dict(trial.variables))
            if str(number) in answers and not ended_too_early:
                results[trial] = _result(answers[str(number)])
        return results

    def _answers(self, run: dict[str, Any], trials: list[dict[str, Any]]) -> dict[str, Any]:
        """Return the child's answers by name. "run" is always among them."""
        environment = {**self._given, **run["environment"]}
        request = {
            **self._request,
            "given": list(self._given),
            "run": run,
            "trials": trials,
            "seconds": max(limits.VERIFY_SECONDS // 2, 1),
        }
        with tempfile.TemporaryDirectory(prefix="configdoc-") as name:
            folder = Path(name)
            (folder / "request.json").write_text(json.dumps(request), encoding="utf-8")
            ending = self._run_child(folder, environment)
            answers = {"run": {"failure": {"kind": None, "message": ending}}}
            for path in folder.glob("*.json"):
                with contextlib.suppress(ValueError):  # its process was stopped while writing
                    answers[path.stem] = json.loads(path.read_bytes())
        return answers

    def _run_child(self, folder: Path, environment: dict[str, str]) -> str:
        """Run the child to its end, and say what that was, in case it has left no answer."""
        command = [self._python, "-B", "-c", _START, str(_CHILD), str(folder)]
        nothing = subprocess.DEVNULL
        try:
            process = subprocess.Popen(
                command, env=environment, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
            )
        except OSError as error:
            raise refuse(Code.SETTING, f"cannot run {self._python}: {error.strerror}") from None
        try:
            status = _wait(process, folder)
        finally:
            _stop(process)
        if status is None:
            return f"it did not finish in {limits.VERIFY_SECONDS} seconds"
        return f"{self._python} ended with status {status} before the import did"


def _import_paths(reading: TargetInfo, search_paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the folders to search before and after the child's own, so that it finds the module that was read."""
    first = [folder for path in search_paths for folder in (Path(path), Path(path, "src"))]
    for entry in sys.path:  # what PYTHONPATH or conf.py has added
        if not _is_installed(Path(entry).absolute()):
            first.append(Path(entry).absolute())
    file = Path(reading.path)
    depth = reading.module.count(".")
    if file.name == "__init__.py":
        depth += 1
    roots = file.parents[depth : depth + 1] if file.suffix == ".py" else ()
    # A folder of installed packages would hide those of another Python.
    beside = [root for root in roots if root not in first and not _is_installed(root)]
    return list(map(str, [*beside, *first])), list(map(str, roots))


def _is_installed(folder: Path) -> bool:
    return any(folder.is_relative_to(Path(prefix, "lib")) for prefix in (sys.prefix, sys.base_prefix))


def _as_json(trial: Trial, entries: Sequence[Entry]) -> dict[str, Any]:
    options = {entry.option.name: entry.kind for entry in entries}
    return {"environment": dict(trial.variables), "assigns": trial.assigns, "options": options}


def _result(answer: dict[str, Any]) -> Result:
    if "failure" in answer:
        return Result(failure=ImportFailure(**answer["failure"]))
    return Result({name: Observation(**observed) for name, observed in answer["seen"].items()})


def _changed_later(answers: dict[str, Any]) -> set[str]:
    """Return the options that other code changed after the target's module had run."""
    final = _result(answers["run"])
    early = _result(answers.get("early", answers["run"]))
    return {name for name in final.seen if final.observation_of(name) != early.observation_of(name)}


def _wait(process: subprocess.Popen[bytes], folder: Path) -> int | None:
    """Return the exit status, or None if time ran out. Each answer starts the time anew."""
    answers, deadline = 0, 0.0
    while True:
        present = len(list(folder.iterdir()))
        if present > answers:
            answers, deadline = present, time.monotonic() + limits.VERIFY_SECONDS
        if time.monotonic() > deadline:
            return None
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(timeout=1)


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End the child, and whatever the target has started."""
    if hasattr(os, "killpg"):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
