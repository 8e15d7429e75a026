"""The loader finds a site's source files and reads their front matter."""

import os
import sys
from typing import Literal

from kiln.support import switch

# Print each file as it is handled. [@debug]
verbose = switch("KILN_VERBOSE")

# Include pages whose front matter says `draft: true`.
drafts = bool(os.environ.get("KILN_DRAFTS"))

# --- Finding files ---

# The folder that holds the pages.
source_dir = os.environ.get("KILN_SOURCE", "content")

# Files to pass over. Each pattern is matched against the path below source_dir.
ignore = [
    "**/.git/**",
    "**/.DS_Store",
    "**/__pycache__/**",
    "**/node_modules/**",
    "**/*.bak",
    "**/*.orig",
    "**/*.swp",
    "**/*~",
    "_drafts/**",
]

# Whether to read through symbolic links.
follow_links = False if sys.platform == "win32" else True  # noqa: SIM211

# --- Reading files ---

# What to do with front matter that cannot be parsed:
#   - "stop" ends the build
#   - "skip" leaves the page out
#   - "plain" treats the whole file as text
on_bad_header: Literal["stop", "skip", "plain"] = "stop"

max_file_size = 4 * 1024 * 1024  # In bytes. Larger files are copied, not parsed.
