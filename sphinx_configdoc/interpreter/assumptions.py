"""The calls that are assumed to change nothing. Any other that is not followed may change all that it reaches."""

from functools import lru_cache

from .values import operations

#: These neither call nor change what they are given.
_INERT = (
    *("builtins.callable", "builtins.classmethod", "builtins.dir", "builtins.id", "builtins.isinstance"),
    *("builtins.issubclass", "builtins.object", "builtins.property", "builtins.staticmethod", "builtins.super"),
    *("builtins.type", "abc.", "atexit.register", "dataclasses.field", "dataclasses.fields", "dataclasses.dataclass"),
    *("dataclasses.is_dataclass", "enum.", "functools.wraps", "functools.update_wrapper", "functools.cache"),
    *("functools.lru_cache", "functools.cached_property", "functools.total_ordering", "inspect.", "typing."),
    *("typing_extensions.", "warnings.", "collections.ChainMap", "collections.OrderedDict", "collections.deque"),
    *("collections.namedtuple", "copy.copy", "types.MappingProxyType", "types.SimpleNamespace"),
)
#: Nor does their result hold any container that they were given.
_GIVING_NEW = (
    *("builtins.print", "builtins.hash", "builtins.hasattr", "builtins.open", "builtins.bytes", "base64."),
    *("copy.deepcopy", "datetime.", "decimal.", "fnmatch.", "glob.", "hashlib.", "json.", "math.", "os.path."),
    *("os.fspath", "os.makedirs", "pathlib.", "platform.", "pprint.", "re.", "shlex.", "shutil.which", "string."),
    *("subprocess.", "textwrap.", "time.", "urllib.parse.", "logging.getLogger", "logging.basicConfig"),
    "logging.config.dictConfig",
)
#: These may call what they are given, and keep it or hand it back.
_KEEPING = (
    *("builtins.getattr", "builtins.iter", "builtins.next", "builtins.map", "builtins.filter", "builtins.zip"),
    *("builtins.enumerate", "builtins.reversed", "builtins.dict.fromkeys", "builtins.vars", "argparse.", "optparse."),
    *("collections.", "dataclasses.asdict", "dataclasses.replace", "functools.reduce", "itertools."),
    *("random.choice", "random.sample", "types."),
)
#: The functions of `operator` that change their first operand.
_IN_PLACE = ("iadd", "iand", "iconcat", "imul", "ior", "isub", "ixor", "setitem", "delitem")
#: Logging, by method name, whoever's logger it is.
REPORTING = frozenset({"debug", "info", "warning", "warn", "error", "critical", "exception", "log"})
#: Methods that are taken to change nothing even where their receiver is unknown.
READING_METHODS = (
    frozenset(name for kind in (str, dict, list, set) for name in dir(kind) if not name.startswith("_"))
    - operations.MUTATORS
) | {"__contains__", "__getitem__", "__len__", *REPORTING}


@lru_cache(maxsize=1024)
def _is_among(name: str, listed: tuple[str, ...]) -> bool:
    return any(name == item or (item.endswith(".") and name.startswith(item)) for item in listed)


def is_inert(name: str) -> bool:
    """Tell whether the callee of this dotted name does nothing with its arguments but look at them or keep them."""
    return _is_among(name, _INERT)


def gives_new_value(name: str) -> bool:
    """Tell whether the callee's result shares no part with its arguments."""
    return _is_among(name, _GIVING_NEW)


def changes_operand(name: str) -> bool:
    """Tell whether the dotted name is that of an operation in place, such as `operator.iadd` or `list.append`."""
    owner, _, word = name.rpartition(".")
    if owner == "operator":
        return word in _IN_PLACE
    return owner.startswith("builtins.") and word in operations.MUTATORS


def is_pure(name: str) -> bool:
    """Tell whether the callee of this dotted name changes none of its arguments."""
    word = name.rpartition(".")[2]
    if word in operations.MUTATORS or word in ("parse_args", "parse_known_args", "new_class"):
        return False
    is_error = name.startswith("builtins.") and word.endswith(("Error", "Warning", "Exception"))
    is_listed = name in operations.FUNCTIONS or _is_among(name, (*_INERT, *_GIVING_NEW, *_KEEPING))
    return word in REPORTING or is_error or is_listed


def is_pure_method(name: str) -> bool:
    """Tell whether the method is one of a path, a pattern, a parser or the like, which only reads its arguments."""
    return is_pure(name) and (gives_new_value(name) or name.startswith(("argparse.", "optparse.")))
