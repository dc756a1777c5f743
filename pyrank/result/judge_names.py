"""The names under which a report shows the judges: their labels, or pseudonyms."""

import hashlib
import re
from collections.abc import Iterable

import numpy as np

from pyrank.data.observations import Observations
from pyrank.labels import Label, argsort_labels_naturally
from pyrank.summary.note import Note
from pyrank.summary.noun import Noun

# For each code of a note that can name judges, a sentence that does not.
_NAMELESS_TEXTS = {
    "judge_clusters": "The judges fall into two camps with different tastes.",
    "judge_effects": "The order allows for the differences between the judges.",
    "misfit": "The judges disagree more, or less, than the model expects.",
    "uninformative_ballots": "Some ballots put no item ahead of another, so add nothing.",
}


class JudgeNames:
    """Maps judge indices to display names.

    Attributes
    ----------
    names : list of Label
        Per judge.
    order : list of int
        The judge indices in natural order of `names`, never by any estimate.
    is_anonymous : bool
    """

    def __init__(self, observations: Observations, noun: Noun, is_anonymous: bool) -> None:
        self._observations = observations
        self.is_anonymous = is_anonymous
        labels = observations.judges
        self.names: list[Label] = list(labels)
        if is_anonymous:
            # The data salt the hash, so that a list of the judges does not reveal the numbering.
            salt = hashlib.sha256(np.sort(observations.values).tobytes()).digest()
            keys = [hashlib.sha256(salt + repr(label).encode()).digest() for label in labels]
            prefix = noun.singular[0].upper() + noun.singular[1:]
            for number, index in enumerate(sorted(range(len(keys)), key=keys.__getitem__), 1):
                self.names[index] = f"{prefix} {number}"
        elif labels == tuple(range(len(labels))):  # The default labels of unnamed ballots.
            self.names = [f"Ballot {label}" for label in labels]
        self.order = argsort_labels_naturally(self.names)

    def redact_notes(self, notes: Iterable[str]) -> tuple[str, ...]:
        """Replace the judges' labels with any pseudonyms.

        A label that is a number or also an item cannot be recognized in text. With such labels,
        the notes that can name a judge are replaced whole.
        """
        if not self.is_anonymous:
            return tuple(notes)
        items = set(self._observations.items)
        replacements = {
            repr(label): str(name)
            for label, name in zip(self._observations.judges, self.names, strict=True)
            if isinstance(label, str) and label not in items
        }
        is_complete = len(replacements) == len(self.names)
        redacted_notes = []
        for note in notes:
            code = note.code if isinstance(note, Note) else "text"
            text = str(note) if is_complete else _NAMELESS_TEXTS.get(code, str(note))
            if labels := [label for label in replacements if label in text]:
                pattern = "|".join(map(re.escape, labels))
                text = re.sub(pattern, lambda match: replacements[match[0]], text)
            redacted_notes.append(Note(text, code=code))
        return tuple(redacted_notes)
