"""Hold all that is stated of a class against the real library: defaults, variables and copied lines."""

import ast
import enum
import os
import shlex
import sys
import types
import warnings
from textwrap import dedent
from unittest import mock

import pytest
from support import reading_of

from sphinx_configdoc.content.copied_lines import copied_value, python_line, shell_line

ABSENT = object()


class Model:
    """The class `name` of a source, as it is read and as it runs. With `reruns`, the module reads variables too."""

    def __init__(self, folder, source, name="Settings", reruns=False):
        self.source, self.name = dedent(source), name
        (folder / "cfg.py").write_text(self.source, encoding="utf-8")
        self.reading = reading_of(folder, f"cfg:{name}")
        self.entries = {entry.option.name: entry for entry in self.reading.entries}
        self.options = {name: entry.option for name, entry in self.entries.items()}
        self.warnings = [problem.message for problem in self.reading.problems]
        self._module = None if reruns else self.module()

    def module(self):
        """The source, run as a module."""
        module = types.ModuleType("cfg")
        with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(action="ignore"):
            patch.setitem(sys.modules, "cfg", module)
            patch.setattr("pydantic.v1.class_validators._FUNCS", set())  # it refuses a validator's name a second time
            exec(self.source, module.__dict__)
        return module

    def real(self, line=None, /, **environment):
        """What a line of Python gives in an environment that holds only these variables."""
        with mock.patch.dict(os.environ, environment, clear=True), warnings.catch_warnings(action="ignore"):
            return eval(line or f"{self.name}()", vars(self._module or self.module()))

    def values(self, instance):
        """The value of each option that the instance has, and that is no model."""
        names = [name for name in self.options if not any(other.startswith(f"{name}.") for other in self.options)]
        return {name: value_at(instance, name) for name in names}

    def check(self):
        """Every claim holds. The class must have no required field."""
        usual = self.values(self.real())
        for name, entry in self.entries.items():
            if usual.get(name, ABSENT) is ABSENT:
                continue
            assert not entry.option.required, name
            if entry.option.default is not None:
                assert_same(usual[name], entry.option.default, entry.option.expression)
            self._check_lines(entry, usual)
            for variable in entry.option.env:
                self._check_variable(entry, variable, usual)
        return self

    def _check_variable(self, entry, variable, usual):
        name = entry.option.name
        beside = {other.variable: other.text for other in entry.companions or ()}

        def given(text):
            return value_at(self.real(**beside, **{variable.name: text}), name)

        for text, value in list(variable.values.items())[:3]:
            assert_same(given(text), value, name)
        if variable.name in entry.default_texts:
            assert given(entry.default_texts[variable.name]) == usual[name], name
        if variable.other_text == "error":
            with pytest.raises(ValueError, match="validation error"):
                given("nonsense")
        elif variable.other_text == "text":
            assert given("some Text") == "some Text", name

    def _check_lines(self, entry, usual):
        name, value = entry.option.name, copied_value(entry)
        results = []
        if (line := python_line(entry)) and "<" not in line:
            results.append(self.real(line))
        if (line := shell_line(entry)) and "<" not in line:
            results.append(self.real(**dict(word.split("=", 1) for word in shlex.split(line)[1:])))
        for result in map(self.values, results):
            if value is not None and entry.option.default is not None:
                assert_same(result[name], value, name)
            assert {**result, name: usual[name]} == usual, name


def value_at(instance, name):
    for part in name.split("."):
        instance = getattr(instance, part, ABSENT)
    return instance


def assert_same(real, literal, name):
    """Equal, and of the same types. A member of an enum is stated as its value."""
    real = real.value if isinstance(real, enum.Enum) else real
    stated = ast.literal_eval(literal)
    if isinstance(real, set):
        assert isinstance(stated, set), name
        real, stated = sorted(map(repr, real)), sorted(map(repr, stated))
    assert repr(stated) == repr(real), (name, stated, real)
