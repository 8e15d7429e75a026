"""Say of each name in a target why it is listed or skipped, for `dump --explain`."""

from dataclasses import replace

from ..model.entry import TargetInfo, Verdict

_PRIVATE = "its name or its comment makes it private; --private-members lists it"


def to_explanation(reading: TargetInfo, private: bool) -> str:
    """Return a line for each candidate: its name, the outcome, the rule, its place and the rule's reason."""
    shown = {entry.option.name for entry in reading.listed(private)}
    verdicts = reading.verdicts or [
        Verdict(entry.option.name, True, "declared", "its file lists it", entry.option.file, entry.option.line)
        for entry in reading.entries
    ]
    rows = []
    for verdict in verdicts:
        if verdict.listed and verdict.name not in shown:
            verdict = replace(verdict, listed=False, rule="private", reason=_PRIVATE)
        outcome = "listed" if verdict.listed else "skipped"
        rows.append((verdict.name, outcome, verdict.rule, f"{verdict.file}:{verdict.line}", verdict.reason))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows)
