"""Run a target in child processes, and say what came of each run."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..model import limits
from ..model.entry import Entry, TargetInfo
from ..model.problems import Code, refuse
from ..source.literals import same_value

_CHILD = Path(__file__).with_name("child.py")


@dataclass(frozen=True)
class Trial:
    """The conditions of a run."""

    variables: tuple[tuple[str, str], ...] = ()
    #: Code sets the option before it is read.
    assigns: bool = False

    def __str__(self) -> str:
        return " and ".join(f"{name}={text!r}" for name, text in self.variables)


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


#: Why an import did not finish: a "message", and the "kind" of exception with the "places" of its frames, outermost
#: first. The kind is None if there was no exception: the process died, or ran out of time.
ImportFailure = dict[str, Any]
#: What the child wrote of one trial: the fields of each `Observation` under "seen", or those of a "failure".
_Answer = dict[str, Any]


class Runs:
    """The imports of one target with one Python. As many trials as can share the first."""

    def __init__(
        self,
        reading: TargetInfo,
        search_paths: Sequence[str],
        python: str,
        given: Mapping[str, str],
        plan: Mapping[Trial, Sequence[Entry]],
    ) -> None:
        """`plan` has the options to look at in each trial, and all of them under the trial without variables."""
        self._given = given
        self._python = python
        module, _, inner = reading.target.partition(":")
        first_paths, last_paths = _import_paths(reading, search_paths)
        self._request = {"module": module, "inner": inner, "first_paths": first_paths, "last_paths": last_paths}
        self._trials = {trial: _as_json(number, trial, plan[trial]) for number, trial in enumerate(plan)}
        self._lone: dict[Trial, _Answer] = {}
        self._shared = self._run_together()

    def failure(self) -> ImportFailure | None:
        """Return why the target cannot be imported with no variable set."""
        if self._shared[Trial()].get("failure", {}).get("kind"):  # the trials may have caused it, say by a new folder
            self._shared = {Trial(): self._alone(Trial())}
        return self._shared[Trial()].get("failure")

    def look(self, name: str, trial: Trial, may_share: bool) -> Observation:
        """Return what a trial shows of an option, which may be nothing."""
        if may_share and trial in self._shared:
            return _observation(self._shared[trial], name)
        if trial not in self._trials or _observation(self._shared[Trial()], name) == Observation():
            return Observation()  # the option cannot be found, so another import would be in vain
        return _observation(self._alone(trial), name)

    def _alone(self, trial: Trial) -> _Answer:
        if trial not in self._lone:
            self._lone[trial] = self._answers(self._trials[trial], [])[self._trials[trial]["id"]]
        return self._lone[trial]

    def _run_together(self) -> dict[Trial, _Answer]:
        """Return the answers of one import, without those that ended before other code changed their options."""
        usual = self._trials[Trial()]
        answers = self._answers(usual, [trial for trial in self._trials.values() if trial is not usual])
        final = answers[usual["id"]]
        early = answers.get("early", final)
        changed = {name for name in final.get("seen", ()) if _observation(final, name) != _observation(early, name)}
        usable = {trial: sent["id"] for trial, sent in self._trials.items() if changed.isdisjoint(sent["options"])}
        return {trial: answers[name] for trial, name in usable.items() if name in answers} | {Trial(): final}

    def _answers(self, run: dict[str, Any], trials: list[dict[str, Any]]) -> dict[str, _Answer]:
        """Return the child's answers by the ids of their trials. That of `run` is always among them."""
        seconds = max(limits.VERIFY_SECONDS // 2, 1)
        request = {**self._request, "given": list(self._given), "run": run, "trials": trials, "seconds": seconds}
        with tempfile.TemporaryDirectory(prefix="configdoc-") as name:
            folder = Path(name)
            (folder / "request.json").write_text(json.dumps(request), encoding="utf-8")
            ending = self._run_child(folder, {**self._given, **run["environment"]})
            answers: dict[str, _Answer] = {run["id"]: {"failure": {"kind": None, "message": ending, "places": []}}}
            for path in folder.glob("*.json"):
                with contextlib.suppress(ValueError):  # its process was stopped while writing
                    answers[path.stem] = json.loads(path.read_bytes())
        return answers

    def _run_child(self, folder: Path, environment: dict[str, str]) -> str:
        """Run the child to its end, and say what that was, in case it has left no answer."""
        command = [self._python, "-B", str(_CHILD), str(folder)]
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
    on_path = (Path(entry).absolute() for entry in sys.path)
    first += [folder for folder in on_path if not _is_installed(folder)]  # what PYTHONPATH or conf.py has added
    file = Path(reading.path)
    depth = reading.module.count(".") + (file.name == "__init__.py")
    roots = file.parents[depth : depth + 1] if file.suffix == ".py" else ()
    # A folder of installed packages would hide those of another Python.
    beside = [root for root in roots if root not in first and not _is_installed(root)]
    return list(map(str, [*beside, *first])), list(map(str, roots))


def _is_installed(folder: Path) -> bool:
    return any(folder.is_relative_to(Path(prefix, "lib")) for prefix in (sys.prefix, sys.base_prefix))


def _as_json(number: int, trial: Trial, entries: Sequence[Entry]) -> dict[str, Any]:
    options = {entry.option.name: entry.kind for entry in entries}
    return {"id": str(number), "environment": dict(trial.variables), "assigns": trial.assigns, "options": options}


def _observation(answer: _Answer, name: str) -> Observation:
    if "failure" in answer:
        return Observation(raised=answer["failure"]["kind"])
    return Observation(**answer["seen"].get(name, {}))


def _wait(process: subprocess.Popen[bytes], folder: Path) -> int | None:
    """Return the exit status, or None if time ran out. Each answer starts the time anew."""
    answers, deadline = 0, 0.0
    while True:
        present = len(list(folder.iterdir()))
        if present != answers:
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
