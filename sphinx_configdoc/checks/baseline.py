"""Findings and changes that a project has accepted. They are known by code and subject, so lines may move."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..exports.update_file import Kind, in_place_of, read_text, save
from ..model.decoding import read_stored
from ..model.problems import Code, Problem, refuse

FORMAT = 1

#: A code and a subject.
_Key = tuple[str, str]


def write_baseline(path: Path, keys: Iterable[_Key], command: str) -> None:
    """Store what the command found as accepted."""
    kind = Kind(f"a baseline of {command}", lambda old, _: _is_baseline(old, command))
    text = json.dumps(_stored(keys), indent=2) + "\n"
    save(path, in_place_of(read_text(path), text, kind, path))


def beyond_baseline(path: Path, problems: Sequence[Problem]) -> list[Problem]:
    """Return the problems that the baseline does not list. Each of its rows excuses one."""
    accepted = read_baseline(path)
    fresh = []
    for problem in problems:
        accepted[problem.code, problem.subject] -= 1
        if accepted[problem.code, problem.subject] < 0:
            fresh.append(problem)
    return fresh


def _stored(keys: Iterable[_Key]) -> dict[str, object]:
    return {"format": FORMAT, "findings": [{"code": code, "subject": subject} for code, subject in sorted(keys)]}


def _is_baseline(text: str, command: str) -> bool:
    stored = json.loads(text)
    keys = [(row["code"], row["subject"]) for row in stored["findings"]]
    return stored == _stored(keys) and all(_command_of(*key) == command for key in keys)


def _command_of(code: str, subject: str) -> str:
    """Name the command that writes such a row. Both have the code `default`, but a change's subject ends in JSON."""
    if code not in list(Code) or (code == Code.DEFAULT and re.search(r' [\[{"].*[\]}"]$', subject)):
        return "diff"
    return "verify" if code == Code.MISMATCH else "check"


def read_baseline(path: Path) -> Counter[_Key]:
    """Return how often the baseline lists each code and subject."""
    accepted: Counter[_Key] = Counter()
    for row in read_stored(path, "baseline", "findings", FORMAT)["findings"]:
        match row:
            case {"code": str(code), "subject": str(subject)}:
                accepted[code, subject] += 1
            case _:
                raise refuse(Code.DUMP, "not a baseline: each finding needs a code and a subject", path)
    return accepted
