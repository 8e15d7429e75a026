"""Run the command as `python -m sphinx_configdoc`."""

import sys

from .cli import main

sys.exit(main())
