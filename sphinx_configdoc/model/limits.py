"""Bounds on the work that one input can cause. docs/limits.md states those that a user may meet."""

# Past these, the user gets a warning.

FILE_BYTES = 2 * 1024 * 1024
OPTIONS_PER_TARGET = 50_000
#: The properties of a JSON Schema that a `$ref` lists once more.
PROPERTIES_REPEATED = 5_000
#: Classes and tables within each other.
CLASS_NESTING = 8
#: For a look-up in a loop, or through helpers.
NAMES_PER_LOOKUP = 2_000
#: Helpers that pass the name of a look-up on to each other.
HELPER_DEPTH = 4

# Past these, the values concerned are unknown.

#: All the interpreter's work counts as steps. The other limits on steps are shares of this one.
STEPS_PER_TARGET = 80_000
STEPS_PER_STATEMENT = 35_000
#: For a call that gives a keyword or a dict entry its value.
STEPS_PER_ENTRY = 15_000
#: For a decorator, or for a hook that Python calls by itself.
STEPS_PER_HOOK = 5_000
#: For finding out what one callback changes, with all that it calls; and for all callbacks together.
STEPS_PER_CALLBACK = 1_500
STEPS_FOR_CALLBACKS = 10_000
#: For running the modules in the target's folder from top to bottom. The rest of them is skipped.
STEPS_FOR_NEIGHBOURS = 10_000
#: What any piece of work may take once the target's steps are spent. An assignment gets one more for each node.
STEPS_AT_LEAST = 16
#: The same for a statement that declares options, which is enough to call a small helper.
STEPS_PER_DECLARATION = 200
#: What parsing and indexing one statement count as.
STEPS_TO_READ = 3
CALL_DEPTH = 24
#: Calls of one function within each other, each under another open test, before an unknown argument stops it.
OPEN_RECURSION = 3
#: How often a callback or a loop over unknown items is run, for it to reach all that it can.
ROUNDS = 8
#: Each branch that changes a container doubles its alternatives. Past this, its contents become one term.
CONTAINER_BRANCHES = 4
#: The entries of a dict of functions or classes from which a variable picks one.
OBJECTS_PICKED = 16
#: The items of a set that a loop tries one by one.
ITEMS_TRIED = 32
#: The star imports under `if TYPE_CHECKING:` that are searched for a name.
LAZY_STAR_IMPORTS = 16
#: Characters plus elements, summed over a value and all that it holds. A data file past these three is refused.
VALUE_SIZE = 200_000
VALUE_DEPTH = 40
INTEGER_BITS = 4096
#: Collections inside one another in the type of a field, as in `dict[str, list[Mirror]]`. Deeper models stay closed.
COLLECTION_NESTING = 4

# Past these, less is said.

#: The operations behind one value, past which only its default and the names of its variables are kept.
TERM_SIZE = 150
#: The operations and items behind a default that has no literal, past which `diff` names it as not compared.
MADE_FROM_PARTS = 2_000
#: The branches that are shown for one default. The rest count as one.
BRANCHES_SHOWN = 6
#: The variables of one value, and the texts of one variable, whose effects are stated.
VARIABLES_EXPLAINED = 64
TEXTS_EXPLAINED = 64
#: The variables of one value of which it is stated which one wins.
VARIABLES_RANKED = 6
#: Lists and notes within each other, in a plain description. Deeper ones are shown as they are written.
TEXT_NESTING = 6
#: The characters in a comment such as `# --- Cache ---`. A longer one is no heading.
RULED_HEADING_LENGTH = 200

# The commands.

#: For one import under `configdoc verify`, which has then failed.
VERIFY_SECONDS = 60
#: The syntax trees that a scan for look-ups keeps, for their constants. The oldest is parsed again.
MODULES_KEPT = 50
#: The modules, and the data files, that `configdoc find` reads as targets. The less likely ones are left out.
MODULES_TRIED = 8
