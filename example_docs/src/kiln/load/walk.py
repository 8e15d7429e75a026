from pathlib import Path

from . import config


def pages():
    for path in Path(config.source_dir).rglob("*.md"):
        is_wanted = config.follow_links or not path.is_symlink()
        if is_wanted and not any(map(path.match, config.ignore)) and path.stat().st_size <= config.max_file_size:
            if config.verbose:
                print(path)
            yield path, config.drafts, config.on_bad_header
