"""A small interpreter that works out values from syntax trees, for every environment at once.

Plain data is held as real Python values. Whatever depends on the environment, or cannot be known, is a `Term`.
Other layers import only this module. docs/interpreter.md explains the design.
"""

from .analysis.defaults import summarise as summarise
from .analysis.made_from import Writer as Writer
from .analysis.variables import default_texts as default_texts
from .analysis.variables import explain as explain
from .analysis.variables import is_made_from as is_made_from
from .analysis.variables import text_change as text_change
from .execution.attributes import get_attribute as get_attribute
from .execution.calls import bind_arguments as bind_arguments
from .execution.calls import call_value as call_value
from .execution.calls import function_frame as function_frame
from .execution.calls import parameters_of as parameters_of
from .execution.calls import prepare as prepare
from .execution.calls import run_body as run_body
from .execution.containers import get_item as get_item
from .execution.escapes import run_or_invalidate as run_or_invalidate
from .execution.escapes import unknown_call as unknown_call
from .execution.expressions import evaluate as evaluate
from .execution.expressions import operand as operand
from .execution.machine import Machine as Machine
from .execution.names import written_name as written_name
from .execution.observer import Observer as Observer
from .execution.outcomes import guarded as guarded
from .execution.outcomes import map_outcome as map_outcome
from .execution.stdlib.environ import by_table as by_table
from .execution.stdlib.environ import from_variable as from_variable
from .execution.stdlib.environ import is_unset as is_unset
from .execution.stdlib.environ import missing_variable as missing_variable
from .execution.stdlib.environ import variable_text as variable_text
from .values.objects import Argument as Argument
from .values.objects import Bound as Bound
from .values.objects import Call as Call
from .values.objects import Class as Class
from .values.objects import Environ as Environ
from .values.objects import External as External
from .values.objects import Frame as Frame
from .values.objects import Function as Function
from .values.objects import Generic as Generic
from .values.objects import Import as Import
from .values.objects import Instance as Instance
from .values.objects import Member as Member
from .values.objects import Module as Module
from .values.objects import Partial as Partial
from .values.objects import Scope as Scope
from .values.objects import Stream as Stream
from .values.operations import MUTATORS as MUTATORS
from .values.queries import leaves as leaves
from .values.queries import literal as literal
from .values.queries import terms_in as terms_in
from .values.queries import variables_in as variables_in
from .values.terms import SCALARS as SCALARS
from .values.terms import UNBOUND as UNBOUND
from .values.terms import Apply as Apply
from .values.terms import Choice as Choice
from .values.terms import Concealed as Concealed
from .values.terms import Failure as Failure
from .values.terms import GaveUpError as GaveUpError
from .values.terms import Object as Object
from .values.terms import OpaqueCall as OpaqueCall
from .values.terms import Term as Term
from .values.terms import Unknown as Unknown
from .values.terms import Value as Value
from .values.terms import is_sentinel as is_sentinel
