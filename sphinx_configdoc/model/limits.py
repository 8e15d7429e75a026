"""Bounds on the work that one input can cause. docs/limits.md states them for users."""

FILE_BYTES = 2 * 1024 * 1024
#: All the interpreter's work counts as steps. The other limits on steps are shares of this one.
STEPS_PER_TARGET = 100_000
STEPS_PER_STATEMENT = 35_000
#: What any piece of work may take once the target's steps are spent. An assignment gets one more for each node.
STEPS_AT_LEAST = 16
#: The same for a statement that declares options, which is enough to call a small helper.
STEPS_PER_DECLARATION = 200
#: For a decorator, or for a hook that Python calls by itself.
STEPS_PER_HOOK = 5_000
#: For finding out what one callback changes, with all that it calls.
STEPS_PER_CALLBACK = 1_500
STEPS_FOR_CALLBACKS = 10_000
#: For running the modules in the target's folder from top to bottom.
STEPS_FOR_NEIGHBOURS = 10_000
#: The operations behind one value, past which only its default and the names of its variables are kept.
TERM_SIZE = 150
#: The operations and items behind a default that has no literal, past which `diff` does not compare it.
MADE_FROM_PARTS = 2_000
CALL_DEPTH = 24
#: How often a callback or a loop over unknown items is run, for it to reach all that it can.
ROUNDS = 8
#: The names that callbacks write, which each later call of unread code may write again.
CALLBACK_WRITES = 64
#: Each branch that changes a container doubles its alternatives. Past either limit, its contents become one term.
CONTAINER_BRANCHES = 4
CONTAINER_ALTERNATIVES = 16
#: The entries of a dict of functions or classes from which a variable picks one.
OBJECTS_PICKED = 16
SET_ITEMS_TRIED = 32
RUNS_OF_STATEMENT = 16
#: The star imports under `if TYPE_CHECKING:` that are searched for a name.
LAZY_STAR_IMPORTS = 16
BRANCHES_SHOWN = 6
VARIABLES_EXPLAINED = 64
TEXTS_EXPLAINED = 64
VARIABLES_RANKED = 6
TEXTS_RANKED = 8
#: Characters plus elements, summed over a value and all that it holds.
VALUE_SIZE = 200_000
VALUE_DEPTH = 40
INTEGER_BITS = 4096
CLASS_NESTING = 8
#: Lists and notes within each other, in a plain description.
TEXT_NESTING = 6
#: Collections inside one another in the type of a field, as in `dict[str, list[Mirror]]`.
COLLECTION_NESTING = 4
OPTIONS_PER_TARGET = 50_000
#: The properties of a JSON Schema that a `$ref` lists once more.
PROPERTIES_REPEATED = 5_000
#: The characters in a comment such as `# --- Cache ---`.
RULED_HEADING_LENGTH = 200
#: For one import under `configdoc verify`.
VERIFY_SECONDS = 60
#: For a look-up in a loop, or through helpers.
NAMES_PER_LOOKUP = 2_000
#: The syntax trees that a scan for look-ups keeps, for their constants.
MODULES_KEPT = 50
#: Helpers that pass the name of a look-up on to each other.
HELPER_DEPTH = 4
#: The modules, and the data files, that `configdoc find` reads as targets.
MODULES_TRIED = 8
