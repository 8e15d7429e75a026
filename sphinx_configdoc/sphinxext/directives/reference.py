"""The `configdoc` directive: choose the options to show, and draw the sections that `content.page` lays out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from docutils import nodes
from docutils.parsers.rst.directives import flag

from sphinx_configdoc.content import page
from sphinx_configdoc.content.catalogue import Catalogue, Complain
from sphinx_configdoc.model.entry import SCOPES, Entry, TargetInfo, Text
from sphinx_configdoc.model.problems import Code, did_you_mean

from ..links.references import in_module
from ..nodes import FilterBar, PendingSection
from ..object_types import ObjectType, object_type_named
from ..render.entries import Style, make_entry
from ..render.prose import Prose, notice, paragraph
from ..words import _
from .base import Directive, GroupDirective, NestedDirective, ScopeDirective, name_list, text
from .option import ENTRY_OPTIONS, OptionDirective

_GROUPINGS = ("scope, group", "scope", "group", "none")
_FEWEST_ENTRIES_TO_FILTER = 15


class ReferenceDirective(Directive):
    """`configdoc`: the options of one or more targets, by scope and group."""

    has_content = True
    optional_arguments = 1
    option_spec = {
        **dict.fromkeys(("members", "exclude-members", "private-members", "cross-cutting"), name_list),
        **dict.fromkeys(("member-order", "component", "namespace", "only-scope", "module", "group-by"), text),
        **dict.fromkeys(("undoc-members", "show-inheritance", "contents-entries", "labels"), flag),
        **ENTRY_OPTIONS,
    }

    def run(self) -> list[nodes.Node]:
        """Read the targets and the content, decide what to show, and draw it."""
        if self.surrounding:
            self.complain(Code.DIRECTIVE, "configdoc cannot stand inside another configdoc; name both targets in one")
        self.choice(":member-order:", self.options.get("member-order"), ("bysource", "alphabetical"))
        readings = self.readings()
        is_of_variables = readings and all(reading.target.endswith(":@env") for reading in readings)
        object_type = self.object_type(object_type_named(self.env, "envvar") if is_of_variables else None)
        own_module = readings[0].module if readings and object_type.uses_full_names else None
        self.nested = []
        with in_module(self.env, self.current_module or own_module):
            prose = self.body()
        for directive in self.nested:
            directive.adopt_labels()
        opening, sections = self.gaps(), []
        if readings:
            drawing = _Drawing(self, _Plan(self, readings, self.nested, object_type))
            opening = [*drawing.module_targets(), *opening, *drawing.introductions()]
            sections = drawing.sections()
        for directive in self.nested:
            directive.settle()
        return [*opening, *prose, *sections]


class _Plan:
    """Matches the names that a reference and its nested directives give with options, and warns of the others."""

    def __init__(
        self, reference: Directive, readings: list[TargetInfo], nested: list[NestedDirective], object_type: ObjectType
    ) -> None:
        self._reference = reference
        self.readings = readings
        self._options = [directive for directive in nested if isinstance(directive, OptionDirective)]
        self._only_scope = reference.choice(":only-scope:", reference.options.get("only-scope"), SCOPES)
        #: The target that each undeclared option joins, by full name.
        self._undeclared: dict[str, str] = {}
        self._catalogue = self._with_undeclared([entry for reading in readings for entry in reading.entries])
        self._adjusted = {directive: self._named_by(directive) for directive in self._options}
        self.scopes = _by_scope([directive for directive in nested if isinstance(directive, ScopeDirective)])
        self.groups = self._groups([directive for directive in nested if isinstance(directive, GroupDirective)])
        self.entries = self._chosen()
        reference.store.page.references += 1
        self.usual_style = Style(object_type, reference.options, reference.where, reference.store.page.references)
        self.styles = self._variable_styles() | self._adjusted_styles()

    def _complain(self, directive: Directive) -> Complain:
        """Return the function that warns of a name. If a target failed, all its names are missing, so it does not."""
        return (lambda code, message: None) if self._reference.failed else directive.complain

    def _with_undeclared(self, declared: list[Entry]) -> Catalogue:
        catalogue = Catalogue(declared)
        added = []
        for directive in self._options:
            if directive.is_undeclared and (entries := catalogue.named(directive.argument)):
                directive.complain_of_declaration(entries[0])
            elif directive.is_undeclared:
                entry, target = directive.undeclared(directive.argument, self.readings)
                self._undeclared[entry.full_name] = target
                added.append(self._reference.separated(entry))
        return Catalogue(declared + added) if added else catalogue

    def _find(self, patterns: Sequence[str], directive: Directive, where: str) -> list[str]:
        return [entry.full_name for entry in self._catalogue.find(patterns, self._complain(directive), where)]

    def _named_by(self, directive: OptionDirective) -> list[str]:
        exact = [entry.full_name for entry in self._catalogue.named(directive.argument)]
        return exact or self._find([directive.argument], directive, "configdoc-option")

    def _groups(self, directives: list[GroupDirective]) -> dict[page.WrittenGroup, GroupDirective]:
        groups = {}
        claims: dict[str, str] = {}
        for directive in directives:
            scope = directive.choice(":scope:", directive.options.get("scope"), SCOPES)
            group = page.WrittenGroup(directive.title, scope)
            groups[group] = directive
            for name in self._members_of(directive):
                if name in claims:
                    option = self._catalogue.named(name)[0].option
                    both = f"{option.name} is in both {claims[name]!r} and {group.title!r}"
                    self._complain(directive)(Code.CLAIMED, f"{both}; it stays in the first")
                else:
                    claims[name] = group.title
                    group.members.append(name)
        return groups

    def _members_of(self, group: GroupDirective) -> list[str]:
        listed = group.options.get("members", [])
        inside = [option.argument for option in self._options if option.outer is group and option.is_undeclared]
        members = self._find([*listed, *inside], group, f"the group {group.title!r}")
        if listed:
            return members
        # It adds prose or a scope to a group of the source.
        members = [entry.full_name for entry in self._catalogue.entries if entry.option.group == group.title] + members
        if not members:
            hint = did_you_mean(group.title, {entry.option.group or "" for entry in self._catalogue.entries})
            message = f"the group {group.title!r} has no :members: and is not in the source{hint}"
            self._complain(group)(Code.MEMBERS, message)
        return members

    def _chosen(self) -> list[Entry]:
        """Return the options to show, with the groups and scopes that the page gives them."""
        options = dict(self._reference.options)
        cross_cutting = self._find(options.get("cross-cutting", ()), self._reference, ":cross-cutting:")
        filed = page.as_filed(self._catalogue.entries, list(self.groups), set(cross_cutting))
        if options.get("members"):  # a writer who declares an option here wants it shown
            options["members"] = [*options["members"], *self._undeclared]
        named = [name for group in self.groups.values() for name in group.options.get("members", ())]
        named += [name for names in self._adjusted.values() for name in names]
        selected = self._catalogue.select(options, self._complain(self._reference), named)
        chosen = [filed[entry.full_name] for entry in selected]
        chosen = [entry for entry in chosen if self._only_scope in (None, entry.option.scope)]
        is_explained = options.get("members") and not selected
        if self._catalogue.entries and not chosen and not is_explained:
            self._reference.complain(Code.EMPTY, self._why_empty())
        return chosen

    def _why_empty(self) -> str:
        if "private-members" in self._reference.options or any(reading.listed() for reading in self.readings):
            return "the options of this directive leave nothing to show"
        reading = next((reading for reading in self.readings if reading.entries), self.readings[0])
        return f"{reading.target} has only private options, which :private-members: would show{reading.hint}"

    def _variable_styles(self) -> dict[str, Style]:
        """Return the style of the entries of `package:@env` where they stand among other options, by full name."""
        names = [entry.full_name for entry in self.entries if entry.is_variable]
        if not names or "object-type" in self._reference.options:
            return {}
        envvar = self._reference.object_type(object_type_named(self._reference.env, "envvar"))
        return dict.fromkeys(names, replace(self.usual_style, object_type=envvar))

    def _adjusted_styles(self) -> dict[str, Style]:
        """Return the style of each shown option that a `configdoc-option` adjusts, by full name."""
        shown = {entry.full_name: entry for entry in self.entries}
        styles: dict[str, Style] = {}
        for directive, names in self._adjusted.items():
            usual = replace(self.usual_style, object_type=directive.object_type(self.usual_style.object_type))
            prose = directive.prose
            for name in filter(shown.__contains__, names):
                style = directive.adjusted(shown[name], replace(usual, undeclared_in=self._undeclared.get(name)))
                style.addition = style.addition or [node.deepcopy() for node in prose]  # a glob fits several
                if earlier := styles.get(name):
                    twice = f"{shown[name].shown_name} is adjusted twice"
                    directive.complain(Code.DIRECTIVE, f"{twice}; both texts are shown, and the later options count")
                    style.addition = [*earlier.addition, *style.addition]
                    style.labels = [*earlier.labels, *style.labels]
                styles[name] = style
            if names and directive.prose:
                message = f"{directive.argument} has text, but this configdoc leaves it out; the text stands alone"
                directive.complain(Code.MEMBERS, message)
            directive.settle()  # before the text around it is taken
        return styles

    def drop_other_scope(self) -> None:
        """Discard the texts of the scope and the groups that `:only-scope:` has left out."""
        if self._only_scope:
            for directive in (*self.scopes.values(), *(self.groups[group] for group in self.groups if group.members)):
                directive.take("")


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


class _Drawing:
    """Makes the nodes of one reference."""

    def __init__(self, reference: Directive, plan: _Plan) -> None:
        self._reference = reference
        self._plan = plan
        written = ", ".join(sorted(name_list(reference.options.get("group-by")), reverse=True))
        self._grouping = reference.choice(":group-by:", written or None, _GROUPINGS) or _GROUPINGS[0]
        self._sections = page.page_content(
            plan.entries, self._component_of, list(plan.groups), "scope" in self._grouping
        )

    def _component_of(self, holder: Entry | TargetInfo) -> str:
        given = self._reference.options.get("component")
        known = given or self._reference.store.project.usage.component_of(holder.module)
        return known or holder.module.rpartition(".")[0] or holder.module

    def module_targets(self) -> list[nodes.Node]:
        flags = self._plan.usual_style.flags
        modules = dict.fromkeys(reading.module for reading in self._plan.readings if not flags["no-index"])
        return [nodes.target(offers_module=name, indexed=not flags["no-index-entry"]) for name in modules]

    def introductions(self) -> list[nodes.Node]:
        """Return the docstrings of the targets, except for those that will open a section of their own."""
        readings = self._plan.readings
        components = {section.component for section in self._sections} if len(readings) > 1 else ()
        return self._docstrings([reading for reading in readings if self._component_of(reading) not in components])

    def _docstrings(self, readings: list[TargetInfo]) -> list[nodes.Node]:
        """Return the docstrings of targets, each once on a page."""
        introduced = self._reference.store.page.introduced
        if self._grouping == "none" or "no-introduction" in self._reference.options:
            return []
        new = {reading.target: reading for reading in readings if reading.target not in introduced}
        introduced.update(new)
        return [node for reading in new.values() for node in self._described(reading.introduction, reading.module)]

    def _described(self, text: Text, module: str, owner: str | None = None) -> list[nodes.Node]:
        with in_module(self._reference.env, module, owner):
            return Prose(self._reference.state.document, text).describe()

    def sections(self) -> list[nodes.Node]:
        """Return any notices, the filter, and the entries under their headings."""
        plan = self._plan
        result: list[nodes.Node] = []
        if any(problem.code == Code.INCOMPLETE for reading in plan.readings for problem in reading.problems):
            result.append(notice(_("This list may be incomplete: part of the source could not be followed.")))
        if not plan.entries:
            result.append(notice(_("There are no options to show.")))
        scopes = {entry.option.scope for entry in plan.entries}
        if len(plan.entries) >= _FEWEST_ENTRIES_TO_FILTER:
            bar = FilterBar(reference=plan.usual_style.reference, size=len(plan.entries), scopes=len(scopes) > 1)
            bar["deprecated"] = any(entry.option.deprecated is not None for entry in plan.entries)
            result.append(bar)
        openings = {scope: directive.prose for scope, directive in plan.scopes.items()}
        for section in self._sections:
            if section.scope:
                result += self._scope_section(section, section.scope, openings.get(section.scope, []))
                continue
            for directive in (plan.scopes[scope] for scope in SCOPES if scope in scopes & plan.scopes.keys()):
                result += chain(*directive.take(directive.title))
            result += self._groups(section, plan.readings[0])
        plan.drop_other_scope()
        return result

    def _scope_section(self, section: page.Section, scope: str, opening: list[nodes.Node]) -> list[nodes.Node]:
        readings, directive = self._plan.readings, self._plan.scopes.get(scope)
        heading = directive and directive.options.get("title")
        title = heading or section.title(_)
        content = list(opening) or [paragraph([nodes.Text(section.opening(_))])]
        if section.component and len(set(map(self._component_of, readings))) > 1:  # one text serves them all
            content = [node.deepcopy() for node in content]
            title += f": {section.component}" if heading else ""
        labels = directive.take(title)[0] if directive else []
        own = [reading for reading in readings if self._component_of(reading) == section.component]
        first = (own or readings)[0]
        content += self._docstrings(own) + self._groups(section, first)
        return [*labels, self._section(title, first, scope, content)]

    def _groups(self, section: page.Section, reading: TargetInfo) -> list[nodes.Node]:
        has_headings = "group" in self._grouping
        result: list[nodes.Node] = []
        follows_heading = False
        for group in section.groups:
            texts = [self._plan.groups[written].take(written.title) for written in group.written]
            result += [label for labels, _prose in texts for label in labels]
            content = [node for _labels, prose in texts for node in prose]
            if has_headings:
                content += self._group_prose(group) + self._entries(group.entries)
                follows_heading = follows_heading or section.needs_heading(group)
            if follows_heading:
                slug = nodes.make_id(group.title or "other options") or "group"
                content = [self._section(group.title or _("Other options"), reading, slug, content)]
            result += content
        return result if has_headings else result + self._entries(section.entries)

    def _group_prose(self, group: page.Group) -> list[nodes.Node]:
        """Return what the source says of a group, unless the writer has declared the group."""
        if not group.title or group.written:
            return []
        for reading in self._plan.readings:
            if group.title in reading.group_prose and reading.module == group.entries[0].module:
                return self._described(reading.group_prose[group.title], reading.module, group.title)
        return []

    def _entries(self, entries: list[Entry]) -> list[nodes.Node]:
        result = []
        for entry in entries:
            style = self._plan.styles.get(entry.full_name, self._plan.usual_style)
            result += make_entry(self._reference.state.document, entry, style)
        return result

    def _section(self, title: str, reading: TargetInfo, slug: str, content: list[nodes.Node]) -> PendingSection:
        section = PendingSection("", *content, title=title, anchor=f"{reading.target.replace(':', '.')}-{slug}")
        section.source, section.line = self._reference.where
        return section
