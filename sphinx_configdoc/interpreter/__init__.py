"""A small interpreter that works out values from syntax trees, for every environment at once.

Plain data is held as real Python values. Whatever depends on the environment, or cannot be known, is a `Term`.
Other layers import only this module. docs/interpreter.md explains the design.
"""

from .analysis.defaults import summarise
from .analysis.made_from import Writer
from .analysis.variables import default_texts, explain, is_made_from, text_change
from .execution.attributes import get_attribute
from .execution.calls import call_value, prepare
from .execution.containers import get_item
from .execution.escapes import unknown_call
from .execution.expressions import evaluate, operand
from .execution.functions import bind_arguments, function_frame, parameters_of, run_body
from .execution.machine import Machine
from .execution.names import written_name
from .execution.observer import Observer
from .execution.outcomes import guarded, map_outcome
from .execution.stdlib.environ import by_table, from_variable, is_unset, missing_variable, variable_text
from .values.objects import (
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
    Member,
    Module,
    Partial,
    Scope,
    Stream,
)
from .values.queries import is_sentinel, leaves, literal, terms_in, variables_in
from .values.terms import (
    SCALARS,
    UNBOUND,
    Apply,
    Choice,
    Concealed,
    Failure,
    GaveUpError,
    Object,
    OpaqueCall,
    Term,
    Unknown,
    Value,
)

__all__ = [  # noqa: RUF022
    # A run
    "Machine",
    "Observer",
    "GaveUpError",
    "Frame",
    "Scope",
    # Running code
    "evaluate",
    "operand",
    "get_attribute",
    "get_item",
    "written_name",
    # Calls
    "Argument",
    "Call",
    "prepare",
    "call_value",
    "unknown_call",
    "bind_arguments",
    "parameters_of",
    "function_frame",
    "run_body",
    # Values and terms
    "Value",
    "SCALARS",
    "UNBOUND",
    "Apply",
    "Choice",
    "Concealed",
    "Failure",
    "OpaqueCall",
    "Term",
    "Unknown",
    # Objects
    "Object",
    "Bound",
    "Class",
    "Environ",
    "External",
    "Function",
    "Generic",
    "Import",
    "Instance",
    "Member",
    "Module",
    "Partial",
    "Stream",
    # Terms for environment variables
    "by_table",
    "from_variable",
    "is_unset",
    "missing_variable",
    "variable_text",
    # Questions about a value
    "Writer",
    "default_texts",
    "is_made_from",
    "text_change",
    "explain",
    "guarded",
    "is_sentinel",
    "leaves",
    "literal",
    "map_outcome",
    "summarise",
    "terms_in",
    "variables_in",
]
