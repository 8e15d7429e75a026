import kiln.render.config
from kiln.publish import config


def plan():
    source = kiln.render.config.output_dir, kiln.render.config.workers
    host = config.base_url, config.bucket, config.upload_token
    return source, host, config.upload_attempts, config.dry_run, config.prune
