"""What is known about other people's libraries, as data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import lru_cache

from ..evaluate import UNBOUND, Unknown, Value

#: The parameter names that usually carry each fact.
VOCABULARY: dict[str, tuple[str, ...]] = {
    "name": ("name", "key", "option", "option_name", "flag_name", "setting", "setting_name"),
    "default": ("default", "defval", "default_value", "default_val", "dflt"),
    "default_factory": ("default_factory", "factory"),
    "description": (
        "help",
        "doc",
        "description",
        "desc",
        "docs",
        "docstring",
        "help_string",
        "help_text",
        "documentation",
    ),
    "type": ("type", "type_", "value_type", "typ", "cast", "types"),
    "env": ("env", "envvar", "env_var", "env_name", "envvars", "env_vars", "env_key", "environment_variable"),
    "choices": ("choices", "enum_values", "enum_class", "allowed", "allowed_values", "valid_values", "one_of"),
    "validator": ("validator", "validate", "validators"),
    "deprecated": ("deprecated", "deprecated_for_removal", "is_deprecated"),
    "deprecation_message": ("deprecation_message", "deprecated_reason", "deprecated_message", "deprecation_text"),
    "hidden": ("secret", "sensitive", "is_secret", "is_sensitive"),
    "required": ("required",),
}
KEY_OF_PARAMETER = {parameter: key for key, parameters in VOCABULARY.items() for parameter in parameters}

#: A position, a keyword, or either.
Place = int | str | tuple[int, str]


@dataclass(frozen=True)
class Factory:
    """A call that declares an option."""

    #: The position or keyword of each fact, as in `configdoc_factories`. Keywords in `VOCABULARY` need no mention.
    places: Mapping[str, Place] = field(default_factory=dict)
    type: str | None = None
    #: The default where the call gives none. `UNBOUND` makes the option required.
    fallback: Value = UNBOUND
    #: The Python line and the flag that set the option, with `{name}` and `{value}`.
    setter: str | None = None
    flag: str | None = None
    #: The variable that sets the option once its group is known, with `{group}` and `{name}`.
    variable: str | None = None
    #: What the texts of the variables in `env` and `forcing_env` mean; any other text is kept as it is.
    texts: Mapping[str, Value] | None = None
    #: Plain assignments beside it are options too.
    among_plain: bool = False
    #: A callable default is called, with arguments that only the library has.
    calls_default: bool = False


@dataclass(frozen=True)
class Reader:
    """A call that returns an environment variable's value."""

    places: Mapping[str, Place]
    booleans: Mapping[str, bool]
    any_case: bool
    #: Texts outside `booleans` are rejected rather than read in some further way.
    strict: bool = True
    #: The default is converted like a text.
    casts_default: bool = False
    #: With no cast given, the default's type is the cast.
    casts_like_default: bool = False


def _booleans(true: str, false: str) -> dict[str, bool]:
    return dict.fromkeys(true.split(), True) | dict.fromkeys(false.split(), False)


def _in_order(keys: str) -> dict[str, Place]:
    return {key: position for position, key in enumerate(keys.split()) if key != "_"}


def _flag(type_name: str | None, keys: str = "name default description") -> Factory:
    return Factory(_in_order(keys), type_name, setter="FLAGS[{name!r}].value = {value}", flag="--{name}={value}")


def _oslo(type_name: str | None) -> Factory:
    return Factory({"name": 0}, type_name, None, variable="OS_{group}__{name}")


def _trait(type_name: str | None, fallback: Value, keys: str = "default") -> Factory:
    return Factory(_in_order(keys), type_name, fallback)


_FIELD = Factory({"default": 0})
_ABSL = {"string": "str", "boolean": "bool", "bool": "bool", "integer": "int", "float": "float"} | dict.fromkeys(
    ("list", "spaceseplist", "multi_string", "multi_integer", "multi_float"), "list"
)
_OSLO = {
    "Bool": "bool",
    "Int": "int",
    "Port": "int",
    "Float": "float",
    "List": "list",
    "MultiStr": "list",
    "Dict": "dict",
}
_TRAITS = {
    **dict.fromkeys(("Unicode", "CUnicode"), ("str", "")),
    **dict.fromkeys(("Bytes", "CBytes"), ("bytes", b"")),
    **dict.fromkeys(("Bool", "CBool"), ("bool", False)),
    **dict.fromkeys(("Int", "Integer", "CInt", "Long"), ("int", 0)),
    **dict.fromkeys(("Float", "CFloat"), ("float", 0.0)),
    "Any": (None, None),
}

#: Keyed by a callee's dotted name or a glob. The first match counts.
FACTORIES: dict[str, Factory] = {
    "torch.utils._config_module.Config": Factory(
        {"default": 0, "env": (2, "env_name_default"), "forcing_env": (3, "env_name_force"), "alias_of": (5, "alias")},
        texts={"1": True, "0": False},
        among_plain=True,
    ),
    "dataclasses.field": _FIELD,
    **dict.fromkeys(("attr.ib", "attr.attrib", "attr.attr", "attr.field", "attrs.field", "msgspec.field"), _FIELD),
    **dict.fromkeys(("attr.Factory", "attrs.Factory"), Factory({"default_factory": 0})),
    "pydantic.*Field": _FIELD,
    **{f"traitlets.*{name}": _trait(*row) for name, row in _TRAITS.items()},
    # A container's first argument is its default, or the trait of its elements.
    "traitlets.*List": _trait("list", [], "default_or_element default"),
    "traitlets.*Set": _trait("set", set(), "default_or_element default"),
    "traitlets.*Dict": _trait("dict", {}, "default_or_element _ _ default"),
    "traitlets.*Tuple": _trait("tuple", Unknown(), "default_or_element"),
    "traitlets.*Enum": Factory({"choices": (0, "values"), "default": 1}, fallback=Unknown()),
    "traitlets.*Type": _trait("type", Unknown()),
    **dict.fromkeys(("traitlets.*Callable", "traitlets.*ObjectName", "traitlets.*CRegExp"), _trait(None, Unknown())),
    **dict.fromkeys(("traitlets.*Instance", "traitlets.*Union"), _trait(None, Unknown(), "")),
    **{f"absl.flags*.DEFINE_{name}": _flag(type_name) for name, type_name in _ABSL.items()},
    "absl.flags*.DEFINE_enum": _flag("str", "name default choices description"),
    "absl.flags*.DEFINE_enum_class": _flag(None, "name default choices description"),
    "absl.flags*.DEFINE_multi_enum*": _flag("list", "name default _ description"),
    "absl.flags*.DEFINE": _flag(None, "_ name default description"),
    **dict.fromkeys(("absl.flags*.Flag", "absl.flags*.DEFINE_multi"), _flag(None, "_ _ name default description")),
    **{f"oslo_config.cfg.{name}Opt": _oslo(type_name) for name, type_name in _OSLO.items()},
    **{f"oslo_config.cfg.{name}Opt": _oslo("str") for name in ("Str", "IP", "Hostname", "HostAddress", "URI")},
    **dict.fromkeys(("oslo_config.cfg.Opt", "oslo_config.cfg.MultiOpt", "oslo_config.cfg.HostDomainOpt"), _oslo(None)),
    "*.add_config_value": Factory(
        _in_order("name default _ type description"), setter="{name} = {value}", calls_default=True
    ),
}

_DJANGO = _booleans("1 true yes on y ok", "0 false no off n")
READERS: dict[str, Reader] = {
    "environs.[Ee]nv*": Reader(
        {"name": 0, "default": 1},
        _booleans("1 true yes on t y True TRUE Yes YES On ON T Y", "0 false no off f n False FALSE No NO Off OFF F N"),
        any_case=False,
    ),
    **dict.fromkeys(
        ("environ.*Env.__call__", "environ.*Env.list", "environ.*Env.tuple", "environ.*Env.dict"),
        Reader({"name": (0, "var"), "type": 1, "default": 2}, _DJANGO, True, strict=False, casts_like_default=True),
    ),
    "environ.*Env.*": Reader({"name": (0, "var"), "default": 1}, _DJANGO, any_case=True, strict=False),
    **dict.fromkeys(
        ("decouple.config", "decouple.*Config.__call__", "decouple.*Config.get"),
        Reader(
            {"name": 0, "default": 1, "type": 2},
            _booleans("1 true yes on t y", "0 false no off f n"),
            any_case=True,
            casts_default=True,
        ),
    ),
}
#: Objects that read variables; they and their set-up calls are not options.
READER_OBJECTS = ("environs.Env", "environs.FileAwareEnv", "environ.*Env", "decouple.*Config")
READER_SETUP = ("read_env", "seal", "dump", "add_parser", "parser_for", "add_parser_from_field", "prefixed")
PYDANTIC_BOOLEANS = _booleans("1 true yes on t y", "0 false no off f n")

#: Packages that are never read, so that results do not depend on whether, or in which version, they are installed.
UNREAD_PACKAGES = (
    *("annotated_types", "attr", "attrs", "decouple", "dotenv", "environ", "environs", "msgspec"),
    *("oslo_config", "pydantic", "pydantic_core", "pydantic_settings", "typing_extensions"),
)
#: Calls that change no value, and base classes that bring no option.
INERT = (
    "torch.utils._config_module.install_config_module",
    "traitlets.*HasTraits",
    "traitlets.config.*Configurable",
)
#: Calls that register the option object in their first argument, and return something that stands for it.
REGISTRARS = ("absl.flags*.DEFINE_flag",)
#: Calls that return their first argument, translated at most.
TRANSLATORS = ("_", "__", "N_", "_i18n", "gettext", "gettext_lazy", "gettext_noop", "ugettext", "lazy_gettext")
MODEL_BASES = (
    "pydantic*.BaseModel",
    "pydantic*.BaseSettings",
    "msgspec.Struct",
    "typing*.NamedTuple",
    "typing*.TypedDict",
)
SECRET_TYPES = ("SecretStr", "SecretBytes", "Secret")


@lru_cache(maxsize=4096)
def first_match(name: str, patterns: tuple[str, ...]) -> str | None:
    return next((pattern for pattern in patterns if fnmatchcase(name, pattern)), None)
