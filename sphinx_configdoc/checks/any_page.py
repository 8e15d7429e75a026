"""Check a Markdown, reST or `.env` file by itself: `check --page` and `configdoc_pages`."""

import glob
import io
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from docutils import nodes
from dotenv.parser import Binding, parse_stream

from ..exports.update_file import read_text
from ..model.entry import Entry, uses_by_variable
from ..model.problems import Code, Problem, did_you_mean, refuse
from ..project import Project
from .findings import Tally, without_looked_up
from .markup import parse_markdown, parse_rst
from .stale import EntryChecker, check_defaults
from .statements import CODE, LINK, Statement, as_statement, flow, in_entry, marked_text, place_of, rows_of, unmarked

_PARSERS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), parse_markdown),
    **dict.fromkeys((".rst", ".rest", ".txt"), parse_rst),
}
_NAME = r"(?:\$|\B-{1,2})?[^\W\d](?:[\w.-]|\[\])*(?<![.-])"
#: A name, any placeholder for its value, and what joins it to the next: `-p PORT, --port`.
_LISTED_NAME = re.compile(rf"(?P<name>{_NAME})(?:(?:[ =](?:[A-Z_]+|<[^>]*>))?(?P<more>\s*[,/|\n]\s*| or | and ))?")
_AFTER_A_NAME = re.compile(r"\s*($|[:=(\[{*–—]|-+\s)")
_NAME_TITLE = re.compile(r"(?i)name|option|setting|var|\benv|key|flag|param|propert|config|argument|field|\bcli\b")
_DEFAULT_TITLE = re.compile(r"(?i)^(?!.*(descr|overrid)).*\b(default|fallback|initial|preset)")
_OTHER_TITLE = re.compile(r"(?i)descr|type|example|^\W*(value|required)")
_COMMENTED_OUT = re.compile(r"#\s*((?:export )?[A-Z][A-Z\d_]*=)")
#: A line of a value that has lost its quotes may read as an assignment, but seldom to such a name.
_USUAL_NAME = re.compile(r"[A-Z_][A-Z\d_]*|[a-z_][a-z\d_]*")


def check_pages(project: Project, targets: Sequence[str], patterns: Iterable[str]) -> Tally:
    """Check each file that the paths or globs name against the targets."""
    readings = list(map(project.read, targets))
    tally = Tally()
    for path in dict.fromkeys(path for pattern in patterns for path in _files(pattern)):
        checker = EntryChecker(project, readings, Tally())
        text = re.sub(r"\r\n?", "\n", read_text(path).removeprefix("\ufeff"))
        if parse := _PARSERS.get(path.suffix.lower()):
            _Page(checker).check(parse(text, str(path)))
        elif "env" in path.name.lower():
            tally.problems += without_looked_up(project, targets, _check_dotenv(text, str(path), checker), ["env"])
        else:
            raise refuse(Code.SETTING, "a page must be Markdown (.md), reST (.rst) or a .env file", path)
        if not checker.tally.matched:
            message = "no entry on this page names an option of any target"
            checker.tally.problems.append(Problem(Code.UNMATCHED, message, str(path), subject=path.name))
        tally.add(checker.tally)
    return tally


def _files(pattern: str) -> list[Path]:
    found = [pattern] if Path(pattern).is_file() else glob.glob(pattern, recursive=True, include_hidden=True)  # noqa: PTH207
    paths = sorted(Path(name).absolute() for name in found if Path(name).is_file())
    if not paths:
        raise refuse(Code.SETTING, f"there is no page {pattern}")
    return paths


class _Page:
    """Finds the entries of a page: the headings, directives, terms, list items and rows that begin with a name."""

    def __init__(self, checker: EntryChecker) -> None:
        self._checker = checker
        #: The last heading that names a section of options, as `[db]` does for `db.host`.
        self._section = ""
        #: The names that are no option's. Each is meant as one only if others of its series are.
        self._strangers: list[tuple[Hashable, str, nodes.Node]] = []
        self._series_with_options: set[Hashable] = set()

    def check(self, document: nodes.Element) -> None:
        self._read(list(flow(document)), is_nested=False)
        meant = {name: node for series, name, node in reversed(self._strangers) if series in self._series_with_options}
        for name, node in reversed(meant.items()):
            self._checker.note_undeclared(name, place_of(node))

    def _read(self, blocks: Sequence[nodes.Node], is_nested: bool) -> None:
        """Read a run of blocks. `is_nested` says that they are in an option's entry."""
        is_in_entry = is_nested
        for index, block in enumerate(blocks):
            if isinstance(block, nodes.title | nodes.rubric):
                is_in_entry = self._read_heading(block, _up_to_heading(blocks[index + 1 :])) or is_nested
            elif isinstance(block, nodes.table):
                self._read_table(block, is_in_entry)
            elif isinstance(block, nodes.Sequential):
                for item in block.children:
                    self._read_item(item, id(block), is_in_entry)
            elif isinstance(block, nodes.container | nodes.block_quote):
                self._read_directive(block, blocks[index + 1 :], is_in_entry)

    def _read_heading(self, title: nodes.Element, blocks: Sequence[nodes.Node]) -> bool:
        words = title.astext().strip("[] ")
        sections = [name for name in (words, words.lower()) if name in self._checker.declared.sections]
        if sections and not self._options_named(title.astext()):  # `hook` may be an option of this section
            self._section = sections[0]
        level = title.get("level") or _depth(title)
        return self._entry(title, _names_in(title), [title, *blocks], ("heading", level), is_nested=False)

    def _read_directive(self, block: nodes.Element, later: Sequence[nodes.Node], is_nested: bool) -> None:
        names = _names_in(nodes.paragraph("", "", nodes.literal("", block.get("argument", ""))))
        blocks = block.children or _up_to_heading(later)
        is_entry = self._entry(block, names, blocks, block.get("directive"), is_nested)
        self._read(list(flow(block)), is_nested or is_entry)

    def _read_item(self, item: nodes.Node, series: Hashable, is_nested: bool) -> None:
        if not item.children:
            return
        head = item if isinstance(item.children[0], nodes.Text | nodes.Inline) else item.children[0]
        blocks = list(item.children)
        if not isinstance(item, nodes.list_item):  # a term, then its definitions
            blocks = [head, *(block for part in item.children[1:] for block in part.children)]
        is_entry = self._entry(head, _names_in(head), blocks, series, is_nested)
        self._read(blocks, is_nested or is_entry)

    def _read_table(self, table: nodes.table, is_nested: bool) -> None:
        rows = rows_of(table)
        titles = [cell.astext() for cell in rows[0]] if rows else []
        defaults = [index for index, title in enumerate(titles) if _DEFAULT_TITLE.search(title)]
        others = [index for index, title in enumerate(titles) if not _OTHER_TITLE.search(title)]
        others = [index for index in others if index not in defaults]
        columns = [index for index in others if _NAME_TITLE.search(titles[index])] or others[:1] or [0]
        for row in filter(None, rows):
            names = [name for index in columns if index < len(row) for name in _names_in(row[index])]
            if row is rows[0] and not any(map(self._options_named, names)):
                continue
            is_whole = len(row) == len(titles)  # else a cell spans several, and the columns cannot be told
            stated = [as_statement(row[index].children if is_whole else [], place_of(row[0])) for index in defaults]
            texts = [cell for index, cell in enumerate(row) if index not in (*columns, *defaults)]
            self._entry(row[0], names, texts, id(table), is_nested, stated)

    def _entry(
        self,
        head: nodes.Node,
        names: Sequence[str],
        blocks: Sequence[nodes.Node],
        series: Hashable,
        is_nested: bool,
        stated: Sequence[Statement] = (),
    ) -> bool:
        """Check what may be an entry, and tell whether it is one."""
        if is_nested:  # a plain word there is one of the option's keys or choices
            names = [name for name in names if re.search("[_.-]", name)]
        known = sorted(filter(self._options_named, names), key=lambda name: name.startswith("-"))
        if not known:
            if names and not is_nested and _looks_like_a_name(names[0], head):
                self._strangers.append((series, names[0], head))
            return False
        self._series_with_options.add(series)
        options = [entry for name in known for entry in self._options_named(name)]
        where = place_of(head)
        self._checker.note_match(options, where.path, blocks)
        check_defaults(self._checker.tally, known[0], options, stated or in_entry(blocks, where))
        return True

    def _options_named(self, name: str) -> list[Entry]:
        declared = self._checker.declared
        return declared.named(f"{self._section}.{name}") or declared.named(name) or declared.set_by(name)


def _up_to_heading(blocks: Sequence[nodes.Node]) -> list[nodes.Node]:
    return list(takewhile(lambda block: not isinstance(block, nodes.title), blocks))


def _depth(node: nodes.Node) -> int:
    return 0 if node.parent is None else 1 + _depth(node.parent)


def _names_in(head: nodes.Node) -> list[str]:
    """Return the names with which a heading, a cell or a paragraph begins. Prose begins with none."""
    marked = marked_text(head.children).strip()
    text = unmarked(marked).strip()
    names, position = [], 0
    while found := _LISTED_NAME.match(text, position):
        names.append(found["name"].removeprefix("$"))
        position = found.end()
        if not found["more"]:
            break
    is_set_off = _AFTER_A_NAME.match(text, position)
    if not names or (marked.startswith(LINK) and not is_set_off):  # a sentence that refers to the option's entry
        return []
    return names if is_set_off or marked.startswith(CODE) or re.search("_|^-", names[0]) else []


def _looks_like_a_name(name: str, head: nodes.Node) -> bool:
    is_code = marked_text(head.children).lstrip().startswith(CODE)
    return is_code or not isinstance(head, nodes.TextElement) or bool(re.search("_|^-", name))


def _check_dotenv(text: str, path: str, checker: EntryChecker) -> list[Problem]:
    """Note each required variable that the file lacks, and return a finding for each that no target reads.

    Its values are examples, and may be secrets, so none is compared or printed.
    """
    uses = uses_by_variable(checker.declared.entries)
    of_models = {name.upper(): used for name, used in uses.items() if used[0][0].kind == "field"}  # in any case
    problems = checker.tally.problems
    unread = []
    for line, binding in _bindings(text):
        name = binding.key or ""
        if used := uses.get(name) or of_models.get(name.upper()):
            checker.note_match((entry for entry, _variable in used), path, ())
        elif binding.value is None or binding.value.startswith("=") or not _USUAL_NAME.fullmatch(name):
            problems.append(Problem(Code.SOURCE, "this line sets no variable of any target", path, line))
        elif not checker.is_on_purpose(name):
            message = f"{name} is set, but no target is known to read it{did_you_mean(name, uses)}"
            unread.append(Problem(Code.DECLARATION, message, path, line, name))
    present = checker.tally.documented
    for entry in checker.declared.entries:
        if entry.option.required and entry.option.env and entry.full_name not in present:
            message = f"{entry.option.env[0].name} is required ({entry.place}), but this file lacks it"
            problems.append(Problem(Code.ENTRY, message, path, subject=entry.full_name))
    return unread


def _bindings(text: str) -> Iterator[tuple[int, Binding]]:
    """Yield each assignment with its line, be it commented out or faulty."""
    for binding in parse_stream(io.StringIO(text)):
        written = binding.original.string
        blank_lines = written[: len(written) - len(written.lstrip())].count("\n")
        if commented := _COMMENTED_OUT.match(written.lstrip()):
            yield binding.original.line + blank_lines, next(parse_stream(io.StringIO(commented[1])))
        elif binding.key or binding.error:
            yield binding.original.line + blank_lines, binding
