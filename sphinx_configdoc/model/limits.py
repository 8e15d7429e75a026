"""Bounds on the work that one input can cause. docs/limits.md states them for users."""

FILE_BYTES = 2 * 1024 * 1024
STEPS_PER_STATEMENT = 60_000
STEPS_PER_TARGET = 400_000
#: For finding out what a callback or a hook changes.
STEPS_PER_HOOK = 5_000
#: A module beside the target runs from top to bottom if it is no larger than this, and while the total allows.
SMALL_MODULE_BYTES = 16 * 1024
SMALL_MODULES_BYTES = 48 * 1024
#: The operations behind one value, past which only its default and the names of its variables are kept.
TERM_SIZE = 150
CALL_DEPTH = 24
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
