"""A remark about a result, for both people and programs."""

from typing import Any, Self


class Note(str):
    """A sentence about a result. It is a `str` that also carries a code and fields.

    Parameters
    ----------
    text : str
        The sentence.
    code : str
        Identifies the kind of note, such as `"disconnected_items"`.
    **fields
        The values that the sentence names.

    Attributes
    ----------
    code : str
    fields : dict
    """

    code: str
    fields: dict[str, Any]

    def __new__(cls, text: str, /, *, code: str = "text", **fields: Any) -> Self:
        note = super().__new__(cls, text)
        note.code = code
        note.fields = fields
        return note
