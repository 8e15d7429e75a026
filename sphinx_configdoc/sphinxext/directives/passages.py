"""The text and the labels of a nested directive, on their way to a place in the reference."""

from __future__ import annotations

from dataclasses import dataclass, field

from docutils import nodes


@dataclass(eq=False)
class Passage:
    """What a writer has put in one directive inside a `configdoc`."""

    title: str
    prose: list[nodes.Node]
    #: The target for `:name:`, and any that were written right before the directive.
    labels: list[nodes.target]
    #: Stands in the surrounding text until it is known whether the passage is shown elsewhere.
    place: nodes.Element = field(default_factory=nodes.Element)

    def move_out(self) -> None:
        """Leave the surrounding text, and take along the labels that point here."""
        parent = self.place.parent
        while _is_label(before := self.place.previous_sibling()):
            assert isinstance(before, nodes.target)
            parent.remove(before)
            self.labels.insert(0, before)
        parent.remove(self.place)

    def stay(self) -> None:
        """Show the text where it was written, since it has no other place."""
        self.place.parent.replace(self.place, self.as_written())

    def as_written(self) -> list[nodes.Node]:
        """The labels, and the text under its title."""
        parts: list[nodes.Node] = [*self.take_labels(self.title)]
        if self.prose:
            parts += [nodes.rubric(self.title, self.title), *self.take_prose()]
        return parts

    def take_prose(self) -> list[nodes.Node]:
        """The text, the first time that it is asked for."""
        prose, self.prose = self.prose, []
        return prose

    def take_labels(self, title: str) -> list[nodes.target]:
        """The labels, the first time that they are asked for. A `ref` to one of them will show the title."""
        labels, self.labels = self.labels, []
        for label in labels:
            label["link_title"] = title
        return labels


def _is_label(node: nodes.Node | None) -> bool:
    if not isinstance(node, nodes.target):
        return False
    leads_elsewhere = any(node.get(key) for key in ("refuri", "refname", "refid"))
    return bool(node["names"]) and not leads_elsewhere
