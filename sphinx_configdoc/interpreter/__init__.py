"""A small interpreter that works out values from syntax trees, for every environment at once.

Plain data is held as real Python values. Whatever depends on the environment, or cannot be known, is a `Term`.
Other layers import only this module. docs/interpreter.md explains the design.
"""

from .analysis.defaults import summarise
from .analysis.made_from import Writer
from .analysis.variables import default_texts, explain, is_made_from, text_change
from .execution.attributes import get_attribute
from .execution.calls import bind_arguments, call_value, function_frame, parameters_of, prepare, run_body
from .execution.containers import get_item
from .execution.escapes import run_or_invalidate, unknown_call
from .execution.expressions import evaluate, operand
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
from .values.operations import MUTATORS
from .values.queries import is_same, leaves, literal, terms_in, variables_in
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
    is_sentinel,
)
