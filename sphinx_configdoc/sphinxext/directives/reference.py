"""The `configdoc` directive."""

from __future__ import annotations

from docutils import nodes
from docutils.parsers.rst.directives import flag

from sphinx_configdoc.model.gc_tuning import rare_collections
from sphinx_configdoc.model.problems import Code

from ..render.links import in_module
from . import nested
from .base import Directive, name_list, text
from .naming import object_type_of
from .option import ENTRY_OPTIONS
from .outline import Outline
from .plan import plan_reference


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
        **ENTRY_OPTIONS,
    }

    @rare_collections()
    def run(self) -> list[nodes.Node]:
        """Read the targets and the content, decide what to show, and lay it out."""
        if nested.is_collecting():
            self.complain(Code.DIRECTIVE, "configdoc cannot stand inside another configdoc; name both targets in one")
        self.choice(":member-order:", self.options.get("member-order"), ("bysource", "alphabetical"))
        readings = self.readings()
        object_type = object_type_of(self)
        module = self.current_module
        if readings and not module and object_type.uses_full_names:
            module = readings[0].module
        with in_module(self.env, module), nested.collecting() as adjustments:
            prose = self.body()
        if not readings:
            adjustments.settle()
            return [*self.gaps(), *prose]
        plan = plan_reference(self, readings, adjustments, object_type)
        return Outline(self, plan).render(prose)
