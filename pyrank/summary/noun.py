"""The users' own words for their items and judges."""

import re
from typing import NamedTuple

from pyrank.errors import InputError

# Regular English plurals: a pattern of the plural with its singular, then the reverse.
_SINGULAR_RULES = (
    (r"(?<=[^aeiou])ies$", "y"),
    (r"(?<=ss|ch|sh|.x)es$", ""),
    (r"(?<=[^sui])s$", ""),
)
_PLURAL_RULES = ((r"(?<=[^aeiou])y$", "ies"), (r"is$", "es"), (r"(s|x|ch|sh)$", r"\1es"))


class Noun(NamedTuple):
    """A noun's two forms."""

    singular: str
    plural: str

    def format_count(self, count: int) -> str:
        """Return `count` with the form that agrees with it: `1 proposal`, `2 proposals`."""
        return f"{count:,} {self.singular if count == 1 else self.plural}"


def parse_noun(parameter: str, text: object) -> Noun:
    """Parse either form of a regular noun, or both forms as in `person/people`."""
    forms = [form.strip() for form in text.split("/")] if isinstance(text, str) else []
    if len(forms) not in (1, 2) or not all(forms):
        raise InputError(
            f'{parameter} must be a noun such as "proposal" or "person/people", not {text!r:.80}',
            code="invalid_value",
            parameter=parameter,
        )
    if len(forms) == 2:
        return Noun(*forms)
    [word] = forms
    for pattern, ending in _SINGULAR_RULES:
        if re.search(pattern, word):
            return Noun(re.sub(pattern, ending, word), word)
    for pattern, ending in _PLURAL_RULES:
        if re.search(pattern, word):
            return Noun(word, re.sub(pattern, ending, word))
    return Noun(word, f"{word}s")
