"""Try many environments in one import.

Until the target first touches a variable, its run is the same whether that is set or not. So the process forks at that
moment for each trial that sets the variable, and the trials share the cost of all that came before.
"""

from __future__ import annotations

import json
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from .observing import observe


class Forker:
    """Forks for the request's trials. A trial that gets no answer here is left to a process of its own."""

    def __init__(self, folder: Path, request: dict[str, Any]) -> None:
        #: The trial that this process runs; None in the first process.
        self.trial: dict[str, Any] | None = None
        self._folder = folder
        self._request = request
        self._answer_name = "run"
        self._process = os.getpid()
        self._waiting: dict[str, list[int]] = {}
        self._forked: set[int] = set()
        #: Those of them that end with the target's module.
        self._ended_early: set[int] = set()
        self._can_fork = True
        self._touched_later: set[str] = set()
        for number, trial in enumerate(request["trials"]):
            for name in trial["environment"]:
                self._waiting.setdefault(name, []).append(number)

    def watch(self) -> None:
        """Have every use of `os.environ`, and the end of the target's module, reported here."""
        if not self._waiting or not hasattr(os, "fork"):
            return
        watched = _WatchedVariables(self)
        watched.update(os.environb)
        os.environ._data = os.environb._data = watched  # type: ignore[attr-defined]
        if not self._request["inner"]:
            sys.meta_path.insert(0, self)

    def answer(self, answer: dict[str, Any]) -> NoReturn:
        """Write this process's answer, and exit."""
        if os.getpid() == self._process:  # the target may fork too
            answer["touched_later"] = sorted(self._touched_later)
            (self._folder / f"{self._answer_name}.json").write_bytes(json.dumps(answer).encode())
        os._exit(0)

    def touch(self, names: Iterable[str] | None) -> None:
        """Start the trials that set any of these variables. None stands for all variables."""
        if self.trial is not None:
            return
        for name in list(self._waiting) if names is None else names:
            for number in self._waiting.get(name, ()):
                if number not in self._forked:
                    self._forked.add(number)
                    if self._fork(str(number), self._request["trials"][number]):
                        return
                elif number in self._ended_early:
                    self._touched_later.add(name)

    def _fork(self, answer_name: str, trial: dict[str, Any]) -> bool:
        """Run the trial to its end in a new process. Only there is the result true."""
        is_main_line = os.getpid() == self._process and threading.current_thread() is threading.main_thread()
        if not self._can_fork or not is_main_line:
            return False
        process = os.fork()
        if process:
            _, status = os.waitpid(process, 0)
            self._can_fork = not os.WIFSIGNALED(status)  # a copy of a process with threads may hang or crash
            return False
        self.trial = trial
        self._answer_name = answer_name
        self._process = os.getpid()
        signal.alarm(self._request["seconds"])
        os.environ.update(trial["environment"])
        return True

    def find_spec(self, name: str, path: Any = None, target: ModuleType | None = None) -> ModuleSpec | None:
        """Find the target's module as Python would, and arrange to be told when it has run."""
        if name != self._request["module"]:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.loader is None:
            return None
        run_module = spec.loader.exec_module

        def run_and_tell(module: ModuleType) -> None:
            run_module(module)
            self._after_module(name)

        spec.loader.exec_module = run_and_tell  # type: ignore[method-assign]
        return spec

    def _after_module(self, name: str) -> None:
        """End a trial here, as a package that imports its own config module may go on for long.

        The answer "early" and the variables that are touched later tell whether the rest would have mattered.
        """
        sys.meta_path.remove(self)
        if self.trial is None:
            self._fork("early", self._request["run"])
        if self.trial is not None:
            self.answer({"seen": observe(sys.modules[name], "", self.trial)})
        self._ended_early = set(self._forked)


class _WatchedVariables(dict):  # type: ignore[type-arg]  # not subscriptable in every Python
    """The store behind `os.environ` and `os.environb`."""

    def __init__(self, forker: Forker) -> None:
        super().__init__()
        self._forker = forker

    def __getitem__(self, name: bytes) -> Any:
        self._forker.touch([os.fsdecode(name)])
        return super().__getitem__(name)

    def __setitem__(self, name: bytes, text: bytes) -> None:
        self._forker.touch([os.fsdecode(name)])
        super().__setitem__(name, text)

    def __delitem__(self, name: bytes) -> None:
        self._forker.touch([os.fsdecode(name)])
        super().__delitem__(name)

    def __iter__(self) -> Iterator[bytes]:
        self._forker.touch(None)
        return super().__iter__()
