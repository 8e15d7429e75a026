"""Load the targets `shop:@env`, `shop:@flask` and `shop:@django`: each name that a package looks up."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..loaders.records import Loaded, Record, Request, assemble
from ..loaders.targets import find_module
from ..model.entry import Entry, EnvVar, Option, TargetInfo
from ..model.problems import Code, ConfigDocError, Problem, did_you_mean, refuse
from ..secrets.texts import Secrets
from ..source.comments.prose import printable
from ..source.locate import Location, own_modules
from .reads import STORES, Read, Store
from .scan import Scan
from .scopes import UNKNOWN

_READERS = ("import environ", "from environ", "decouple", "starlette.config")
#: A module with one of these may hand variables to a library. It is read as a target too if it fits the slower pattern.
_LIBRARY_WORDS = ("BaseSettings", "auto_envvar_prefix", "env_name_", *_READERS)
_USES_LIBRARY = re.compile(
    r"BaseSettings[),]|auto_envvar_prefix|env_name_(?:default|force)="
    r"|(?:import|from) (?:environs|decouple|starlette\.config)\b|^(?:import|from) environ\b",
    re.MULTILINE,
)
#: The subject of the warning about look-ups whose names cannot be known.
UNKNOWN_NAMES = "unknown names"
_NAMED_PLACES = 5
_OTHER_TEXT = {"int": "integer", "float": "number"}


def load_lookups(request: Request, read_module: Callable[[Request], TargetInfo]) -> Loaded:
    """Return a record for each name that the package reads, in alphabetical order."""
    name, _, kind = request.text.rpartition(":@")
    store = STORES.get(f"@{kind}")
    if store is None:
        advice = did_you_mean(f"@{kind}", STORES) or f"; there are {', '.join(STORES)}"
        raise refuse(Code.TARGET, f"there is no kind of look-up @{kind}{advice}")
    root = find_module(request.sources, name, request.module)
    modules = list(own_modules(root))
    package = request.sources.find(root.name.partition(".")[0])
    others = list(own_modules(package)) if package and package != root else []
    for path in {path for module in (*modules, *others) if module.file for path in (module.file, module.file.parent)}:
        request.sources.exists(path)  # so that a later build notices a new or a changed file
    scan = Scan(modules, others, store, request.settings)
    scan.run()
    by_name: dict[str, list[Read]] = {}
    for read in sorted(scan.reads, key=lambda read: (read.location.relative, read.line)):
        if store.setter is None or (read.name.isupper() and read.name not in store.own):
            by_name.setdefault(read.name, []).append(read)
    entries = {key: _entry(root, store, reads) for key, reads in by_name.items()}
    problems = [*scan.problems, _of_unknown_names(scan)] if scan.unknown else list(scan.problems)
    for entry in _from_libraries(request, scan, read_module, problems) if store.setter is None else ():
        entries[entry.qualname] = _joined(replace(entry, module=root.name), entries.get(entry.qualname))
    names = sorted(entries, key=lambda key: (key.upper(), key))
    listed = assemble(Record(entry=entries[key], is_public=True) for key in names)
    target, file = f"{root.name}:@{kind}", str(root.file or root.folders[0])
    return TargetInfo(target=target, module=root.name, path=file, entries=listed, problems=tuple(problems)), Secrets()


def _entry(root: Location, store: Store, reads: Sequence[Read]) -> Entry:
    """Return the one entry of all the reads of a name. Where their fallbacks differ, it has no default."""
    with_fallback = [read for read in reads if read.expression]
    main = next(iter([read for read in reads if read.text.text] or with_fallback or reads))
    name = printable(main.name)
    kinds = {read.type for read in reads if read.type}
    kind = kinds.pop() if len(kinds) == 1 else None
    variants = {read.expression if read.fallback is UNKNOWN else str(read.fallback): read for read in with_fallback}
    agreed = with_fallback[0] if len(variants) == 1 else None
    default = _default(agreed.fallback, kind) if agreed else None
    is_required = any(read.required for read in reads) and not with_fallback
    if not with_fallback and not is_required and any(read.gives_none for read in reads):
        default = "None"
    meta = {name for read in reads for name in read.meta}
    option = Option(
        name=name,
        type=kind,
        expression=agreed.expression if agreed and default is None else default,
        default=default,
        required=is_required,
        hidden="hide-value" in meta,
        env=(EnvVar(name=name, other_text=_OTHER_TEXT.get(kind or "")),) if store.setter is None else (),
        file=main.location.relative,
        line=main.line,
        read_at=tuple(dict.fromkeys(f"{read.location.relative}:{read.line}" for read in reads)),
    )
    is_text = agreed is not None and isinstance(agreed.fallback, str | int | float) and kind != "bool"
    return Entry(
        option=option,
        module=root.name,
        qualname=name,
        path=str(main.location.file),
        prose=main.text,
        type_declared=bool(kind),
        computed=agreed is not None and default is None,
        shown="show-value" in meta,
        kind="named",
        setter=(store.setter.format(name=name), "") if store.setter else None,
        default_texts={name: str(agreed.fallback)} if agreed and is_text and store.setter is None else {},
        conflicts=tuple(f"{read.location.relative}:{read.line}" for read in variants.values() if not agreed),
    )


def _default(fallback: object, kind: str | None) -> str | None:
    """Return the fallback's literal, as the number that it is converted to."""
    try:
        return None if fallback is UNKNOWN else repr({"int": int, "float": float}[kind or ""](fallback))
    except (KeyError, TypeError, ValueError):
        return repr(fallback)


def _of_unknown_names(scan: Scan) -> Problem:
    places = sorted(scan.unknown, key=lambda place: (place[0].relative, place[1]))
    named = ", ".join(f"{module.relative}:{line}" for module, line in places[:_NAMED_PLACES])
    more = f" and {len(places) - _NAMED_PLACES} more" if len(places) > _NAMED_PLACES else ""
    count = "1 look-up has a name" if len(places) == 1 else f"{len(places)} look-ups have names"
    message = f"{count} that cannot be known without running the code, at {named}{more}"
    return Problem(Code.INCOMPLETE, message, str(places[0][0].file), places[0][1], UNKNOWN_NAMES)


def _from_libraries(
    request: Request, scan: Scan, read_module: Callable[[Request], TargetInfo], problems: list[Problem]
) -> Iterator[Entry]:
    """Yield an entry for each variable that a library reads for the package, as pydantic-settings does."""
    chosen = {module: text for module, text in scan.texts_with(_LIBRARY_WORDS) if _USES_LIBRARY.search(text)}
    bases = {name for text in chosen.values() for name in re.findall(r"class (\w+)\([\w., ]*BaseSettings", text)}
    chosen |= dict(scan.texts_with([f"({base})" for base in sorted(bases)]))
    for module in chosen:
        try:
            reading = read_module(request._replace(text=str(module.file), module=module.name))
        except ConfigDocError as error:
            problems.append(error.problem)
            continue
        for entry in reading.entries:
            yield from (_as_variable(entry, variable) for variable in entry.option.env)


def _as_variable(entry: Entry, variable: EnvVar) -> Entry:
    """Return the entry of a variable that sets an option. It shares the option's facts if it is the only one."""
    option = entry.option
    place = f"{option.file}:{option.line}"
    own = replace(option, name=variable.name, env=(variable,), key=None, flags=(), group=None, read_at=(place,))
    entry = replace(entry, qualname=variable.name, kind="named", setter=None, flag=None, flag_texts={}, read_as=())
    if variable.name in entry.depends_on or (variable.other_text is None and len(option.env) > 1):  # not its value
        own = replace(own, type=None, default=None, expression=None, required=False, choices=(), choice_descriptions=())
        return replace(entry, option=own, branches=(), computed=False, depends_on=())
    return replace(entry, option=own)


def _joined(declared: Entry, earlier: Entry | None) -> Entry:
    """Return one entry for a name that is found twice. The first counts, but may take the description."""
    if earlier is None:
        return declared
    described = earlier if earlier.prose.text else declared
    elsewhere = declared.option.read_at if earlier.option.file != declared.option.file else ()
    places = tuple(dict.fromkeys((*earlier.option.read_at, *elsewhere)))
    option = replace(earlier.option, hidden=earlier.option.hidden or declared.option.hidden, read_at=places)
    return replace(earlier, option=option, prose=described.prose)
