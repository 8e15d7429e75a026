"""A small interpreter that works out values from syntax trees, for every environment at once.

Plain data is held as real Python values. Whatever depends on the environment, or cannot be known, is a `Term`.
Other layers import only this module. docs/architecture.md explains the design.
"""

from .attributes import get_attribute, get_item
from .calls import (
    bind_arguments,
    call_value,
    function_frame,
    is_sentinel,
    parameters_of,
    prepare,
    run_body,
    unknown_call,
)
from .defaults import summarise
from .environ import by_table, from_variable, is_unset, missing_variable, variable_text
from .expressions import evaluate, operand
from .machine import Machine
from .names import written_name
from .objects import (
    Argument,
    Bound,
    Call,
    Class,
    Environ,
    External,
    Frame,
    Function,
    Generic,
    Import,
    Instance,
    Made,
    Member,
    Module,
    Observer,
    Partial,
    Scope,
    Stream,
)
from .outcomes import guarded
from .probe import default_texts, explain
from .terms import (
    SCALARS,
    UNBOUND,
    Apply,
    Choice,
    Concealed,
    Failure,
    LimitError,
    Thing,
    Unknown,
    Value,
    leaves,
    literal,
    terms_in,
    variables_in,
)

__all__ = [
    "SCALARS",
    "UNBOUND",
    "Apply",
    "Argument",
    "Bound",
    "Call",
    "Choice",
    "Class",
    "Concealed",
    "Environ",
    "External",
    "Failure",
    "Frame",
    "Function",
    "Generic",
    "Import",
    "Instance",
    "LimitError",
    "Machine",
    "Made",
    "Member",
    "Module",
    "Observer",
    "Partial",
    "Scope",
    "Stream",
    "Thing",
    "Unknown",
    "Value",
    "bind_arguments",
    "by_table",
    "call_value",
    "default_texts",
    "evaluate",
    "explain",
    "from_variable",
    "function_frame",
    "get_attribute",
    "get_item",
    "guarded",
    "is_sentinel",
    "is_unset",
    "leaves",
    "literal",
    "missing_variable",
    "operand",
    "parameters_of",
    "prepare",
    "run_body",
    "summarise",
    "terms_in",
    "unknown_call",
    "variable_text",
    "variables_in",
    "written_name",
]
