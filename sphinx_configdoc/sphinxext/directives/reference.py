"""The `configdoc` directive: choose the options to show, by its options and by the directives inside it."""

from __future__ import annotations

from collections.abc import Sequence

from docutils import nodes
from docutils.parsers.rst.directives import flag

from sphinx_configdoc.content import page
from sphinx_configdoc.content.catalogue import Catalogue
from sphinx_configdoc.model.entry import SCOPES, Entry, TargetInfo
from sphinx_configdoc.model.gc_tuning import rare_collections
from sphinx_configdoc.model.problems import Code, did_you_mean

from ..links.references import in_module
from ..object_types import ObjectType, object_type_named
from ..render.entries import EntryMaker, Style
from ..render.page import ReferenceMaker
from .base import Directive, name_list, object_type_of, text
from .nested import GroupDirective, Nested, NestedDirective, ScopeDirective, collecting, is_collecting
from .option import ENTRY_OPTIONS, OptionDirective, style_from, undeclared_option

_GROUPINGS = ("scope, group", "scope", "group", "none")


class ReferenceDirective(Directive):
    """`configdoc`: the options of one or more targets, by scope and group."""

    has_content = True
    optional_arguments = 1
    option_spec = {
        "members": name_list,
        "exclude-members": name_list,
        "private-members": name_list,
        "cross-cutting": name_list,
        "member-order": text,
        "component": text,
        "namespace": text,
        "only-scope": text,
        "module": text,
        "group-by": text,
        "undoc-members": flag,
        "show-inheritance": flag,
        "contents-entries": flag,
        "labels": flag,
        **ENTRY_OPTIONS,
    }

    @rare_collections()
    def run(self) -> list[nodes.Node]:
        """Read the targets and the content, decide what to show, and draw it."""
        if is_collecting():
            self.complain(Code.DIRECTIVE, "configdoc cannot stand inside another configdoc; name both targets in one")
        self.choice(":member-order:", self.options.get("member-order"), ("bysource", "alphabetical"))
        readings = self.readings()
        envvar = object_type_named(self.env, "envvar")
        variables = [entry for reading in readings for entry in reading.entries if entry.is_variable]
        is_of_variables = bool(readings) and all(reading.target.endswith(":@env") for reading in readings)
        object_type = object_type_of(self, envvar if is_of_variables else None)
        as_variable = object_type_of(self, envvar) if variables and not is_of_variables else object_type
        module = self.current_module
        if readings and not module and object_type.uses_full_names:
            module = readings[0].module
        with in_module(self.env, module), collecting() as nested:
            prose = self.body()
        if not readings:
            nested.settle()
            return [*self.gaps(), *prose]
        plan = _Plan(self, readings, nested)
        nested.settle(plan.placed())
        grouping = self._grouping()
        self.store.page.references += 1
        reference = ReferenceMaker(
            maker=EntryMaker(self.state.document, self.store, self.where, self.store.page.references),
            readings=readings,
            sections=page.page_content(plan.entries, self._component_of, plan.written, "scope" in grouping),
            component_of=self._component_of,
            usual_style=style_from(self.options, object_type),
            own_styles={entry.full_name: style_from(self.options, as_variable) for entry in variables}
            | plan.styles(object_type),
            scope_texts={scope: directive.text for scope, directive in plan.scopes.items()},
            group_texts={group: directive.text for group, directive in plan.groups.items()},
            has_group_headings="group" in grouping,
            has_introductions=grouping != "none" and "no-introduction" not in self.options,
        )
        return reference.make(self.gaps(), prose)

    def _grouping(self) -> str:
        written = self.options.get("group-by")
        if written:
            written = ", ".join(sorted(name_list(written), reverse=True))
        return self.choice(":group-by:", written, _GROUPINGS) or _GROUPINGS[0]

    def _component_of(self, holder: Entry | TargetInfo) -> str:
        known = self.options.get("component") or self.store.project.usage.component_of(holder.module)
        return known or holder.module.rpartition(".")[0] or holder.module


class _Plan:
    """Matches the names that a reference and its nested directives give with options, and warns of the others."""

    def __init__(self, reference: Directive, readings: list[TargetInfo], nested: Nested) -> None:
        self._reference = reference
        self._readings = readings
        self._option_directives = nested.of_kind(OptionDirective)
        self._only_scope = reference.choice(":only-scope:", reference.options.get("only-scope"), SCOPES)
        #: The target that each undeclared option joins, by full name.
        self._undeclared: dict[str, str] = {}
        self._catalogue = self._with_undeclared([entry for reading in readings for entry in reading.entries])
        self._adjusted = {directive: self._named_by(directive) for directive in self._option_directives}
        self.scopes = _by_scope(nested.of_kind(ScopeDirective))
        self.groups = {_written_group(directive): directive for directive in nested.of_kind(GroupDirective)}
        self.written = page.WrittenGroups(list(self.groups), self._claims())
        self.entries = self._chosen()

    def _with_undeclared(self, declared: list[Entry]) -> Catalogue:
        catalogue = Catalogue(declared)
        added = []
        for directive in self._option_directives:
            if not directive.is_undeclared:
                continue
            if entries := catalogue.named(directive.argument):
                directive.complain_of_declaration(entries[0])
            else:
                entry, target = undeclared_option(directive, directive.argument, self._readings)
                self._undeclared[entry.full_name] = target
                added.append(self._reference.separated(entry))
        return Catalogue(declared + added) if added else catalogue

    def _find(self, patterns: Sequence[str], directive: Directive, where: str) -> list[Entry]:
        return self._catalogue.find(patterns, self._reference.unless_failed(directive.complain), where)

    def _named_by(self, directive: OptionDirective) -> list[str]:
        name = directive.argument
        entries = self._catalogue.named(name) or self._find([name], directive, "configdoc-option")
        return [entry.full_name for entry in entries]

    def _claims(self) -> dict[str, page.WrittenGroup]:
        claims: dict[str, page.WrittenGroup] = {}
        for group, directive in self.groups.items():
            for entry in self._members_of(directive):
                if first := claims.get(entry.full_name):
                    both = f"{entry.option.name} is in both {first.title!r} and {group.title!r}"
                    self._reference.unless_failed(directive.complain)(Code.CLAIMED, f"{both}; it stays in the first")
                else:
                    claims[entry.full_name] = group
        return claims

    def _members_of(self, group: GroupDirective) -> list[Entry]:
        title = group.argument
        listed = group.options.get("members", [])
        inside = [
            option.argument for option in self._option_directives if option.outer is group and option.is_undeclared
        ]
        members = self._find([*listed, *inside], group, f"the group {title!r}")
        if listed:
            return members
        # It adds prose or a scope to a group of the source.
        members = [entry for entry in self._catalogue.entries if entry.option.group == title] + members
        if not members:
            hint = did_you_mean(title, {entry.option.group or "" for entry in self._catalogue.entries})
            message = f"the group {title!r} has no :members: and is not in the source{hint}"
            self._reference.unless_failed(group.complain)(Code.MEMBERS, message)
        return members

    def _chosen(self) -> list[Entry]:
        """Return the options to show, with the groups and scopes that the page gives them."""
        options = dict(self._reference.options)
        cross_cutting = self._find(options.get("cross-cutting", ()), self._reference, ":cross-cutting:")
        filed = page.as_filed(self._catalogue.entries, self.written, {entry.full_name for entry in cross_cutting})
        if options.get("members"):  # a writer who declares an option here wants it shown
            options["members"] = [*options["members"], *self._undeclared]
        named = [name for group in self.groups.values() for name in group.options.get("members", ())]
        named += [name for names in self._adjusted.values() for name in names]
        selected = self._catalogue.select(options, self._reference.unless_failed(self._reference.complain), named)
        chosen = [filed[entry.full_name] for entry in selected]
        chosen = [entry for entry in chosen if self._only_scope in (None, entry.option.scope)]
        is_explained = options.get("members") and not selected
        if self._catalogue.entries and not chosen and not is_explained:
            self._reference.complain(Code.EMPTY, self._why_empty())
        return chosen

    def _why_empty(self) -> str:
        if "private-members" in self._reference.options or any(reading.listed() for reading in self._readings):
            return "the options of this directive leave nothing to show"
        reading = next((reading for reading in self._readings if reading.entries), self._readings[0])
        return f"{reading.target} has only private options, which :private-members: would show{reading.hint}"

    def placed(self) -> set[NestedDirective]:
        """Return the directives whose text has a place in the reference, or is left out by `:only-scope:`."""
        scopes = SCOPES if self._only_scope else {entry.option.scope for entry in self.entries}
        placed: set[NestedDirective] = {directive for scope, directive in self.scopes.items() if scope in scopes}
        for group in page.grouped(self.entries, self.written):
            placed.update(self.groups[written] for written in group.written)
        if self._only_scope:
            placed.update(self.groups[written] for written in self.written.claims.values())
        shown = {entry.full_name for entry in self.entries}
        for directive, full_names in self._adjusted.items():
            if shown.intersection(full_names):
                placed.add(directive)
            elif full_names and directive.text.prose:
                message = f"{directive.argument} has text, but this configdoc leaves it out; the text stands alone"
                directive.complain(Code.MEMBERS, message)
        return placed

    def styles(self, outer_type: ObjectType) -> dict[str, Style]:
        """Return the style of each shown option that a `configdoc-option` adjusts, by full name."""
        shown = {entry.full_name: entry for entry in self.entries}
        styles: dict[str, Style] = {}
        for directive, full_names in self._adjusted.items():
            object_type = object_type_of(directive, outer_type)
            prose = directive.text.take_prose()
            for name in filter(shown.__contains__, full_names):
                style = directive.style_for(shown[name], object_type, self._reference.options)
                style.addition = prose
                style.labels = directive.text.take_labels(object_type.label_of(shown[name]))
                style.undeclared_in = self._undeclared.get(name)
                if earlier := styles.get(name):
                    twice = f"{shown[name].shown_name} is adjusted twice"
                    directive.complain(Code.DIRECTIVE, f"{twice}; both texts are shown, and the later options count")
                    style.addition = [*earlier.addition, *style.addition]
                    style.labels = [*earlier.labels, *style.labels]
                styles[name] = style
                if len(full_names) > 1:
                    prose = [node.deepcopy() for node in prose]
        return styles


def _by_scope(directives: list[ScopeDirective]) -> dict[str, ScopeDirective]:
    """Return the first directive for each scope, and warn of any other."""
    first: dict[str, ScopeDirective] = {}
    for directive in directives:
        scope = directive.choice("the scope", directive.argument, SCOPES)
        if scope in first:
            directive.complain(Code.DIRECTIVE, f"this configdoc already has a configdoc-scope {scope}")
        elif scope:
            first[scope] = directive
    return first


def _written_group(directive: GroupDirective) -> page.WrittenGroup:
    return page.WrittenGroup(directive.argument, directive.choice(":scope:", directive.options.get("scope"), SCOPES))
