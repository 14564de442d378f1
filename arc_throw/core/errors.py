"""`ThrowError`, the only exception that the add-on raises to its callers."""

from .notes import Note


class ThrowError(ValueError):
    """A refused throw. The message names the cause and what would work; nothing was changed.

    `note` has the same as data. Given only a text, its kind is "invalid".
    """

    def __init__(self, cause: Note | str = "") -> None:
        self.note = cause if isinstance(cause, Note) else Note("invalid", "{text}", text=cause)
        super().__init__(str(cause))

    def about(self, what: str) -> "ThrowError":
        """Return the same refusal, with words before it that say which throw it is for."""
        note = self.note
        figures = note.figures | {"what": what, "cause": str(note)}
        return ThrowError(Note(note.kind, "{what}: {cause}", note.suggestion, **figures))
