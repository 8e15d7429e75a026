"""Bounds on the work that one input can cause. docs/limits.md states them for users."""

FILE_BYTES = 2 * 1024 * 1024
STEPS_PER_STATEMENT = 60_000
STEPS_PER_TARGET = 400_000
CALL_DEPTH = 24
#: Characters plus elements, summed over a value and all that it holds.
VALUE_SIZE = 200_000
VALUE_DEPTH = 40
INTEGER_BITS = 4096
CLASS_NESTING = 8
OPTIONS_PER_TARGET = 50_000
