"""Read a file of defaults: each leaf is an option."""

import re
from bisect import bisect_right
from typing import Any

from sphinx_configdoc.model.entry import Text
from sphinx_configdoc.model.hints import fits, fitting
from sphinx_configdoc.model.option import MASK
from sphinx_configdoc.secrets.expressions import constants_in
from sphinx_configdoc.secrets.marks import line_of_code, marks_nothing, misspelt_marks
from sphinx_configdoc.secrets.names import is_plural, is_secret, is_secret_name
from sphinx_configdoc.secrets.texts import SHORTEST_SECRET, Secrets
from sphinx_configdoc.source.comments.attach import Note, SourceSpan, read_notes
from sphinx_configdoc.source.comments.labels import HIDE_VALUE, SHOW_VALUE
from sphinx_configdoc.source.comments.prose import printable

from ..records import Loaded, Record
from .documents import UNKNOWN, Keys, parts_of, walk
from .reader import Reader

#: A table's header, or a key with one word, a quoted text, a list or a table. A sentence after a colon is prose.
_SETTING = re.compile(r"""\[+[\w.:-]+\]+|(?P<key>[\w.-]+)(?:: | ?= ?)(?P<value>["'\[{].*|\S+)(?:\s+#.*)?""")
_OPENS_PROSE = re.compile(r"[A-Z][a-z]*|TODO|NOTE|default|example|see|type|units?|configdoc")


class DefaultsReader(Reader):
    """Reads the keys of a file with their comments."""

    def read(self) -> Loaded:
        """Return a record for each leaf."""
        values = dict(list(walk(self.document.value))[1:])
        options = {keys: value for keys, value in values.items() if _option_at(keys, values) == keys}
        self._hidden, secrets = self._secret_parts(values)
        notes = self._notes(options)
        table_texts = {keys: note.text for keys, note in notes.items() if note.text.text}
        for keys, value in options.items():
            if not _is_table(value):
                around = tuple(notes[keys[:size]] for size in range(len(keys) - 1, 0, -1))
                group = self._add(keys, value, notes[keys], around)
                if text := table_texts.pop(keys[:-1], None):
                    self.group_prose[group] = text
        return self.loaded(Text(), secrets)

    def _name(self, keys: Keys) -> str:
        places = (self.document.places.get(keys[:size]) for size in range(1, len(keys) + 1))
        return ".".join(str((place and place.name) or key) for place, key in zip(places, keys, strict=True))

    def _add(self, keys: Keys, value: Any, note: Note, around: tuple[Note, ...]) -> str:
        """Add the record of a leaf, and return its group: that of a heading, or else its table."""
        name = self._name(keys)
        group = note.heading.group or printable(self._name(keys[:-1]))
        facts: dict[str, Any] = {
            "type": None if value is None or value is UNKNOWN else type(value).__name__,
            "group": group or None,
        }
        public = self._masked(value, keys)
        if public is not value:
            facts |= {"hidden": True, "expression": None if public is MASK else repr(public)}
        entry = self.entry(name, keys, self.document.line_of(keys), (value,) if public is value else (), facts)
        is_ignored = any(each.labels.marker.ignore for each in (note, *around))
        is_listed = not is_ignored or bool(fitting(name, self._hints.include))
        self.records.append(Record(entry=entry, notes=(note,), enclosing=around, listed=is_listed))
        return group

    def _masked(self, value: Any, keys: Keys) -> Any:
        """Return the value with a mask for each hidden part, or the value itself if it has none."""
        if keys in self._hidden:
            return MASK
        parts = {key: self._masked(item, (*keys, key)) for key, item in parts_of(value)}
        if all(parts[key] is item for key, item in parts_of(value)):
            return value
        parts = {key: MASK if item is UNKNOWN else item for key, item in parts.items()}
        return parts if isinstance(value, dict) else list(parts.values())

    def _secret_parts(self, values: dict[Keys, Any]) -> tuple[set[Keys], Secrets]:
        """Return the keys of all that is to be hidden, and the texts that stand there."""
        self.problems += misspelt_marks(self.document)
        marked, shown = self._marked(HIDE_VALUE, values), self._marked(SHOW_VALUE, values)
        asked: set[Keys] = set()
        found: set[Keys] = set()
        for keys, value in values.items():
            name = self._name(keys)
            is_listed = bool(self.settings.hide_values) and self.is_listed_to_hide(name)
            if is_listed or keys in marked or keys[:-1] in asked:
                asked.add(keys)
            elif keys[:-1] in shown or any(fits(name, pattern) for pattern in self.settings.show_values):
                shown.add(keys)
            elif keys not in shown and _looks_secret(keys, value):
                found.add(keys)
        texts = [frozenset(constants_in(repr(values[keys]) for keys in part)) for part in (asked, found)]
        places = self.document.places
        origins = {places[keys].origin for keys in asked | found if keys in places} - {None}
        aliases = {keys for keys, place in places.items() if place.origin in origins and keys not in shown}
        return asked | found | aliases, Secrets(*texts)

    def _marked(self, mark: re.Pattern[str], values: dict[Keys, Any]) -> set[Keys]:
        """Return the keys that a mark stands with. On a line without a key, it marks the whole option."""
        document = self.document
        starts: dict[int, list[Keys]] = {}
        for keys, place in document.places.items():
            starts.setdefault(place.line, []).append(keys)
        marked: set[Keys] = set()
        for number, text in enumerate(document.lines, 1):
            if written := mark.search(text):
                line = line_of_code(document, document.comments[number]) if number in document.comments else number
                nearest = next((starts[above] for above in range(line, 0, -1) if above in starts), [])
                if not nearest or not "".join(document.lines[line - 1 : line]).strip():
                    self.problems.append(marks_nothing(document, written[0], number))
                    continue
                # TOML's `db.pin` opens the table `db`, and says nothing of its other keys.
                for keys in nearest[-1:] if document.syntax == "toml" else nearest:
                    marked.add(keys if line in starts and keys in values else _option_at(keys, values))
        return marked

    def _notes(self, options: dict[Keys, Any]) -> dict[Keys, Note]:
        """Return what the comments say of each table and leaf."""
        document = self.document
        lines = {keys: document.line_of(keys) for keys in options}
        in_order = sorted({0, *lines.values()})
        self._drop_settings({line: str(keys[-1]) for keys, line in lines.items()})
        spans = {}
        for keys, line in lines.items():
            # A heading counts from just above the table on.
            floor = in_order[bisect_right(in_order, lines[keys[:-1]] - 1) - 1] if keys[:-1] else 0
            owns = lines.get(keys[:-1]) != line or "{" not in document.lines[line - 1]  # else its table does
            spans[keys] = SourceSpan(document, str(keys[-1]), line, line, None, None, floor, owns, owns)
        notes = read_notes(document, list(spans.values()), self.problems)
        return {keys: notes.get(span) or Note() for keys, span in spans.items()}

    def _drop_settings(self, key_at: dict[int, str]) -> None:
        """Take each setting that is commented out for code, so that the comment above it stays with it."""
        comments = self.document.comments
        for line, comment in list(comments.items()):
            setting = _SETTING.fullmatch(comment.content.strip()) if comment.alone else None
            key = (setting and setting["key"]) or ""
            is_example = line - 1 in comments and comments[line - 1].text.rstrip().endswith(":")
            if setting and (is_secret_name(key) or not (is_example or _OPENS_PROSE.fullmatch(key))):
                del comments[line]
                if key and key == key_at.get(line + 1):  # another value for the option below
                    self.document.string_lines.add(line)


def _is_table(value: Any) -> bool:
    return isinstance(value, dict) and bool(value)


def _option_at(keys: Keys, values: dict[Keys, Any]) -> Keys:
    """Return the keys of the option that holds a part of a list. Any other keys stay as they are."""
    return next((keys[:size] for size in range(1, len(keys)) if not _is_table(values.get(keys[:size]))), keys)


def _looks_secret(keys: Keys, value: Any) -> bool:
    """Return whether its key, or a table such as `passwords`, calls a value secret. Unquoted, it may be a number."""
    name = next((key for key in reversed(keys) if isinstance(key, str)), "")
    if type(value) is int:
        return len(str(value)) >= SHORTEST_SECRET and is_secret_name(name) and "token" not in name.lower()
    names = [name, *(key for key in keys[:-1] if isinstance(key, str) and is_plural(key))]
    return isinstance(value, str | bytes) and any(is_secret(each, str(value)) for each in names)
