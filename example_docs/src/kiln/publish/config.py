"""The publisher sends a built site to its host."""

import os

# The address at which the site will be found.
base_url = os.environ.get("KILN_BASE_URL", "http://localhost:8000").rstrip("/")

# List what would be sent, and send nothing.
dry_run = os.environ.get("KILN_DRY_RUN") == "1"

# The bucket to publish to.
bucket = os.environ["KILN_BUCKET"]

# How often to try a file before giving up.
upload_attempts = int(os.environ.get("KILN_UPLOAD_ATTEMPTS", "3"))

# The credential for the bucket.
upload_token = os.environ.get("KILN_TOKEN", "development-only")

# Delete files at the host that the site no longer has.
prune = False
