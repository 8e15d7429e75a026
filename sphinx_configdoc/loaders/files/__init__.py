"""Load a target that is a data file: one of defaults, or a JSON Schema."""

from pathlib import Path

from sphinx_configdoc.model.file_kinds import SYNTAXES, file_kind
from sphinx_configdoc.model.problems import Code, refuse
from sphinx_configdoc.source.locate import locate_file

from ..records import Loaded, Request


def load_data_file(request: Request) -> Loaded | None:
    """Return the records of a TOML, YAML, INI or JSON file."""
    path = Path(request.text).absolute()
    if file_kind(path) not in SYNTAXES:
        return None
    if not request.sources.exists(path):
        if request.sources.find(request.text.partition(".")[0]):
            return None  # a module or an object may be called "cfg"
        raise refuse(Code.TARGET, f"there is no file {path.name} in {path.parent}")
    from . import defaults, documents, schemas  # their parsers would slow down every start

    location, root = locate_file(path, request.module)
    document = documents.Document(location)
    reader = schemas.SchemaReader if schemas.is_schema(document) else defaults.DefaultsReader
    return reader(document, root, request.settings).read()
