"""A small interpreter that works out values from syntax trees, for every environment at once.

Plain data is held as real Python values. Whatever depends on the environment, or cannot be known, is a `Term`.
Other layers import only this module. docs/architecture.md explains the design.
"""

from .answers.defaults import summarise
from .answers.variables import default_texts, explain
from .errors import GaveUpError, LimitError
from .language.expressions import evaluate, operand
from .language.outcomes import guarded
from .machine import Machine
from .observer import Observer
from .runtime.attributes import get_attribute
from .runtime.calls import call_value, prepare
from .runtime.effects import unknown_call
from .runtime.functions import bind_arguments, function_frame, parameters_of, run_body
from .runtime.names import written_name
from .runtime.subscripts import get_item
from .stdlib.environ import by_table, from_variable, is_unset, missing_variable, variable_text
from .values.frames import Argument, Call, Frame
from .values.literals import literal
from .values.objects import (
    Bound,
    Class,
    Environ,
    External,
    Function,
    Generic,
    Import,
    Instance,
    Member,
    Module,
    OpaqueCall,
    Partial,
    Scope,
    Stream,
)
from .values.queries import is_sentinel, leaves, terms_in, variables_in
from .values.terms import SCALARS, UNBOUND, Apply, Choice, Concealed, Failure, Object, Unknown, Value

__all__ = [  # noqa: RUF022
    # A run
    "Machine",
    "Observer",
    "GaveUpError",
    "LimitError",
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
    "default_texts",
    "explain",
    "guarded",
    "is_sentinel",
    "leaves",
    "literal",
    "summarise",
    "terms_in",
    "variables_in",
]
