"""Give each option, variable and module one link target.

Pages only record what they offer. The winners are chosen once all are read, and are withdrawn again before the next
build reads anything. So no order of reading can change the choice, or cause a duplicate warning.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from sphinx.domains.python import ModuleEntry, ObjectEntry

from .store import Store

Place = tuple[str, str]


@dataclass
class Displaced:
    """What the winners replaced in other domains' tables. None stands for no row."""

    rows: dict[tuple[str, str, Any], Any] = field(default_factory=dict)


def _table(store: Store, domain: str, name: str) -> dict[Any, Any]:
    table: dict[Any, Any] = store.env.get_domain(domain).data.setdefault(name, {})
    return table


def withdraw(store: Store) -> None:
    displaced: Displaced | None = store.data["displaced"]
    for (domain, name, key), row in displaced.rows.items() if displaced else ():
        if row is None:
            _table(store, domain, name).pop(key, None)
        else:
            _table(store, domain, name)[key] = row
    store.data["displaced"] = None


def install(store: Store) -> set[str]:
    """Install the winners, and return the names whose links differ from the last build's."""
    displaced = store.data["displaced"] = Displaced()
    links: dict[str, object] = {}
    losers: set[Place] = set()

    def put(domain: str, name: str, key: Any, row: Any) -> None:
        displaced.rows.setdefault((domain, name, key), _table(store, domain, name).get(key))
        _table(store, domain, name)[key] = row

    pages = sorted(store.pages.items())
    offers = sorted(((name, shown) for name, page in pages for shown in page.shown), key=lambda offer: offer[1].alone)
    for docname, shown in offers:
        name = shown.entry.full_name
        if shown.anchor and name in links:
            losers.add((docname, shown.anchor))
        elif shown.anchor:
            links[name] = docname, shown.anchor
            if (other := _table(store, "py", "objects").get(name)) and other[:2] != links[name]:
                losers.add((other.docname, other.node_id))
            put("py", "objects", name, ObjectEntry(docname, shown.anchor, "data", False))
    # A variable or module that another directive documents stays that directive's.
    variables = [(name, *offer) for name, page in pages for offer in page.variables.items()]
    variables += [(name, *offer) for name, page in pages for offer in page.listed_variables.items()]
    for docname, variable, anchor in variables:
        if ("envvar", variable) in _table(store, "std", "objects"):
            losers.add((docname, anchor))
        else:
            put("std", "objects", ("envvar", variable), (docname, anchor))
        links[f"${variable}"] = _table(store, "std", "objects")["envvar", variable]
    for docname, module, anchor in ((name, *offer) for name, page in pages for offer in page.modules.items()):
        if module in _table(store, "py", "modules") or module in _table(store, "py", "objects"):
            losers.add((docname, anchor))
        else:
            put("py", "modules", module, ModuleEntry(docname, anchor, "", "", False))
            put("py", "objects", module, ObjectEntry(docname, anchor, "module", False))
        links[f"module {module}"] = tuple(_table(store, "py", "objects").get(module, ()))
    index = _table(store, "index", "entries")
    for docname in {docname for docname, _ in losers} & index.keys():
        put("index", "entries", docname, [line for line in index[docname] if (docname, line[2]) not in losers])
    for original, names in other_names(store).items():
        links[f"aliases of {original}"] = names
    before, store.data["links"] = store.data["links"], links
    changed = (key for key in before.keys() | links.keys() if before.get(key) != links.get(key))
    return {key.rpartition(" ")[2].lstrip("$") for key in changed}


def other_names(store: Store) -> dict[str, list[str]]:
    """For each option, the aliases that any page shows."""
    found: dict[str, set[str]] = {}
    for shown in (shown for page in store.pages.values() for shown in page.shown):
        if original := shown.entry.option.alias_of:
            found.setdefault(original, set()).add(shown.entry.full_name)
    return {original: sorted(names) for original, names in found.items()}


def place_of(store: Store, full_name: str) -> Place | None:
    """Where links to an option lead, if a configdoc entry is their target."""
    place: Place | None = store.data["links"].get(full_name)
    return place
