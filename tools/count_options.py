"""Print how many options the targets have, and of how many a description, a default and a variable are known."""

import sys

import sphinx_configdoc

options = [option for target in sys.argv[1:] for option in sphinx_configdoc.load(target).options]
described = [option for option in options if option.description]
known = [option for option in options if option.default is not None]
with_variable = [option for option in options if option.env]
print(f"{len(options)} options: {len(described)} described, {len(known)} known, {len(with_variable)} with a variable")
