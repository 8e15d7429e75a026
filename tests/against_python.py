"""Hold all that the product says of a program against what Python gives."""

import ast
import copy
import importlib
import os
import sys
import tempfile
import warnings
from contextlib import chdir, contextmanager
from functools import cache, reduce
from pathlib import Path
from unittest import mock

from support import reading_of, write_files

TEXTS = ("1", "0", "true", "TRUE", "yes", "7", "a,b", " 1 ", "x", " x", "X", "prod")
MISSING = object()
#: A library whose source the product never sees.
OUTSIDE = """
def meddle(value, *args, **kwargs):
    if callable(value):
        return value(*args, **kwargs)
    if isinstance(value, list):
        value.append("meddled")
    elif hasattr(value, "keys"):
        value["A"] = "meddled"
    elif hasattr(value, "value"):
        value.value = "meddled"
    return value
kept = []
keep = kept.append
def fire():
    for callback in kept:
        callback()
"""
_OUTSIDE_CODE = compile(OUTSIDE, "outside.py", "exec")


def exactly(value):
    if isinstance(value, list | tuple):
        return type(value), [exactly(item) for item in value]
    if isinstance(value, dict):
        return dict, [(exactly(key), exactly(item)) for key, item in value.items()]
    return type(value), value


@contextmanager
def isolated(folder, environment, mystery):
    outside = type(sys)("outside")
    exec(_OUTSIDE_CODE, vars(outside))
    outside.MYSTERY = copy.copy(mystery)
    with (
        chdir(folder),
        mock.patch.object(sys, "path", [str(folder), *sys.path]),
        mock.patch.object(sys, "dont_write_bytecode", False),
        mock.patch.object(os, "environ", dict(environment)),
        warnings.catch_warnings(action="ignore"),
    ):
        sys.modules["outside"] = outside
        try:
            yield
        finally:
            for name in ("outside", *(path.stem for path in Path(folder).iterdir())):
                sys.modules.pop(name, None)
            for name in [name for name in sys.modules if name.startswith("pkg.")]:
                del sys.modules[name]


def run_for_real(folder, target, environment, mystery):
    """The target, as importing it leaves it; None if that raises."""
    module, _, inner = target.partition(":")
    with isolated(folder, environment, mystery):
        try:
            holder = importlib.import_module(module)
            return getattr(holder, inner)() if inner else holder
        except Exception:
            return None


def claimed(variable, text):
    key = text.strip() if variable.text_trimmed else text
    listed = variable.values.get(key.lower() if variable.text_any_case else key)
    if listed is None and variable.other_text == "text":
        return repr(key)
    return listed or variable.otherwise


def claims_of(option, variables):
    yield {}, option.default
    for variable in option.env:
        spellings = [spelling for text in variable.values for spelling in (text, f" {text} ", text.title())]
        for text in dict.fromkeys((*TEXTS, *spellings)):
            yield {variable.name: text}, claimed(variable, text)
    for unlisted in set(variables) - {variable.name for variable in option.env}:
        for text in ("1", "x", "prod"):
            yield {unlisted: text}, option.default


def assert_never_different(files, target="cfg", variables="AB", mysteries=([0], 0, "1"), must_run=False):
    """Check each claim about the target's options, and return those by name."""
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        options = reading_of(folder, target).config().options

        @cache
        def holder(environment, mystery):
            return run_for_real(folder, target, dict(environment), mysteries[mystery])

        def real(name, environment, mystery=0):
            start = holder(tuple(environment.items()), mystery)
            return reduce(lambda owner, part: getattr(owner, part, MISSING), name.split("."), start)

        assert not must_run or holder((), 0) is not None, "the program itself raises"
        for option in options:
            for environment, claim in claims_of(option, variables):
                for mystery in range(len(mysteries)) if claim is not None else ():
                    truth = real(option.name, environment, mystery)
                    if truth is not MISSING:
                        assert exactly(ast.literal_eval(claim)) == exactly(truth), (option.name, environment)
            _assert_winners_win(option, real)
    return {option.name: option for option in options}


def _assert_winners_win(option, real):
    for variable in option.env:
        for loser in variable.wins_over:
            for text in ("1", "0", "50", "x", *variable.values):
                alone = real(option.name, {variable.name: text})
                for other in ("9", "1", "x"):
                    both = real(option.name, {variable.name: text, loser: other})
                    assert both is MISSING or alone is MISSING or both == alone, (option.name, variable.name, loser)
