import kiln.render.config
from kiln.publish.config import base_url, bucket, dry_run, prune, upload_attempts, upload_token


def plan():
    source = kiln.render.config.output_dir, kiln.render.config.workers
    return source, (base_url, bucket, upload_token), upload_attempts, dry_run, prune
