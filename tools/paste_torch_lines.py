"""Paste each Python line that the pages of torch's config modules offer, then compile and run a function.

A line fails if it raises, or if its value is not of the option's type. A line that only sets the default, or a text or
a number, also fails if the function then does not work. A flipped switch may ask for a GPU or a service, so failures
after one are only listed.
"""

import sys
from importlib import import_module

import torch

from sphinx_configdoc.content.copied_lines import PLACEHOLDER, python_line
from sphinx_configdoc.model.settings import Settings
from sphinx_configdoc.project import Project
from sphinx_configdoc.source.type_text import type_names


def use_program():
    torch.compiler.reset()
    compiled = torch.compile(lambda numbers: numbers * 2 + 1, backend="aot_eager")
    assert compiled(torch.ones(2)).tolist() == [3, 3]


def fault_of(entry, line):
    """Return what is wrong with the line, and put the option back as it was."""
    name, _, text = line.partition(" = ")
    before, value = eval(name), eval(text)
    is_switch = isinstance(value, bool)
    if is_switch and type_names(entry.option.type) == {"str"}:
        return "a switch's value for a text"
    exec(line)
    try:
        use_program()
    except Exception as error:
        if not is_switch:
            return repr(error)
        print(f"note: after {line}: {error!r:.100}")
    finally:
        exec(f"{name} = before", globals(), {"before": before})
    return None


def main(modules):
    project = Project(Settings(search_paths=sys.path))
    pasted = failed = 0
    for module in modules:
        import_module(module)
        for entry in project.read(module).listed():
            line = python_line(entry)
            if line and PLACEHOLDER not in line:
                pasted += 1
                if fault := fault_of(entry, line):
                    failed += 1
                    print(f"{line}: {fault}")
    print(f"{pasted} lines pasted, {failed} failed")
    return 1 if failed or not pasted else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
