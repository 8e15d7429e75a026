"""Names that say "secret", and the user's lists of names to hide and to show."""

import re
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache

from ..model.hints import fits
from ..model.problems import Code, Problem, did_you_mean

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_KINDS_OF_KEY = (
    "api|secret|security|private|access|account|admin|app|application|auth|client|consumer|crypto|deploy|encrypt|encryption|"
    "decryption|fernet|hmac|jwt|licen[cs]e|master|shared|sign|signing|subscription|webhook|write"
)
_SECRET_ENDING = re.compile(
    # The long words count even without a separator before them, as in PGPASSWORD.
    r"(?:pass_?word|passwd|pass_?phrase|pass_?code|secret|token|credential|(?:api|secret|private|access)key"
    rf"|(?<![a-z])(?:pass|pwd|pw|psk|salt|pepper|cred|authorization|basic_?auth|(?:{_KINDS_OF_KEY})_?key))"
    r"(?P<plural>s?)(?:_?\d+|_(?:base|value|default|fallbacks?|b64|base64|hex|bytes|dev|prod|test|old|new"
    r"|live|local|staging|production|v\d+))*$"
)
#: Every name that says "secret", and every URL, has one of these in its lower case.
SECRET_STEMS = re.compile("pass|pw|psk|secret|token|key|cred|salt|pepper|authorization|basic_?auth|://")
_OF_A_TOKENIZER = re.compile(
    r"(?<![a-z])(?:bos|eos|unk|sep|pad|cls|mask|oov|start|end|stop|special|added|delimiter|padding|unknown)_tokens?$"
)
_MARKUP_TOKEN = re.compile(r"\s*(?:<.*>|\[.*\]|[\W_]*)\s*", re.DOTALL)


def _snake_case(name: str) -> str:
    return re.sub(r"[-\s]", "_", _WORD_START.sub("_", name)).lower()


@lru_cache(maxsize=4096)
def _secret_ending(name: str) -> re.Match[str] | None:
    spelled = re.sub(r"[\W_]+", "_", _snake_case(name)).strip("_")
    if name == "PWD" or _OF_A_TOKENIZER.search(spelled):  # the first is the working folder
        return None
    return _SECRET_ENDING.search(spelled)


def is_secret_name(name: str) -> bool:
    """Return whether the last words of a name say "secret", in any spelling style: `DB_PASSWORD`, `--api-key`."""
    return _secret_ending(name) is not None


def is_plural(name: str) -> bool:
    """Return whether a secret's name stands for several, as `API_KEYS` does."""
    ending = _secret_ending(name)
    return bool(ending and ending["plural"])


def is_secret(name: str, text: str) -> bool:
    """Return whether a text under this name is a secret. An empty one is none, nor is a tokenizer's `<pad>`."""
    ending = _secret_ending(name)
    if not ending or not text:
        return False
    return not (ending[0].startswith("token") and _MARKUP_TOKEN.fullmatch(text))


def repeats_name(name: str, text: str) -> bool:
    """Return whether a text only names a key or a variable: `CONF_TOKEN = "token"`, `ENV_TOKEN = "A_TOKEN"`."""
    words = f"_{_snake_case(name)}"
    return words.endswith(f"_{_snake_case(text)}") or ("_env_" in words and text.isupper() and is_secret_name(text))


def _nearly_fits(name: str, pattern: str) -> bool:
    """Return whether the name fits the pattern, letter case and spelling style aside."""
    return any(fits(spelled(name), spelled(pattern)) for spelled in (str, str.lower, _snake_case))


def matching(names: Sequence[str], patterns: Iterable[str]) -> list[str]:
    """Return the patterns of `configdoc_hide_values` that hide one of the names. A near miss hides too."""
    return [pattern for pattern in patterns if any(_nearly_fits(name, pattern) for name in names)]


def near_misses(names: Sequence[str], patterns: Iterable[str], path: str, line: int) -> list[Problem]:
    """Return a warning for each pattern that hides a value although it fits none of its names exactly."""
    problems = []
    for pattern in matching(names, patterns):
        if not any(fits(name, pattern) for name in names):
            message = f"{names[0]} is hidden, as it nearly matches {pattern!r} in configdoc_hide_values; add its name"
            problems.append(Problem(Code.SETTING, message, path, line))
    return problems


def unmatched(patterns: Sequence[str], matched: Set[str], names: Iterable[str]) -> list[Problem]:
    """Return a warning for each name without wildcards that hides nothing. `names` are the options that there are."""
    known = set(names)
    problems = []
    for name in patterns:
        if name not in matched and not re.search(r"[*?]|\[.+\]", name):
            message = f"configdoc_hide_values has {name!r}, which matches no option{did_you_mean(name, known)}"
            problems.append(Problem(Code.SETTING, message, subject="configdoc_hide_values"))
    return problems
