from kiln.load import config as loading

from . import config


def settings_for(page):
    if loading.verbose:
        print(page)
    pictures = config.images.widths, config.images.quality, config.images.lazy
    return loading.drafts, config.language, config.output_dir, config.dates, config.minify, config.workers, pictures
