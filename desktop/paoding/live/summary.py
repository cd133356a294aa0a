"""Summarising a conversation, in parts if the model cannot take it whole."""

import contextlib

from paoding.base.errors import PaodingError
from paoding.base.i18n import _
from paoding.live.completion import Completer, TooLongError
from paoding.live.conversations import Message
from paoding.live.messages import before_markup, split_at_open_calls, transcript, user_message

_SMALLEST_PART = 1000
_TASK = (
    "Write hand-over notes from which a colleague who has seen none of this conversation can carry on with it. Cover "
    "what the user wants, their standing instructions and preferences, what was decided and why, what is done, what "
    "was tried and failed, and what is still open. Keep paths, names, commands and error messages exact. Write in the "
    "user's language. Reply with the notes alone. You have no tools."
)


def summarise(model: Completer) -> str:
    messages = model.context.messages
    settled, unfinished = split_at_open_calls(messages)
    with contextlib.suppress(TooLongError):
        notes = _answer(model, [*settled, user_message(f"{transcript(unfinished)}\n\n{_TASK}".lstrip())])
        # A model that went on with the work instead is asked again, about a transcript that invites no tool calls.
        if before_markup(notes) == notes:
            return notes
    return _in_parts(model, transcript(messages))


def _in_parts(model: Completer, text: str) -> str:
    """Each part is read together with the notes so far. Only the provider knows how much fits, so it is asked."""
    notes, size = "", len(text)
    while text:
        so_far = f"Notes on the conversation up to here, to be carried into yours:\n{notes}\n\n" if notes else ""
        try:
            notes = _answer(model, [user_message(f"{so_far}Part of the conversation:\n{text[:size]}\n\n{_TASK}")])
            text = text[size:]
        except TooLongError:
            size = (min(size, len(text)) + 1) // 2
            if size < _SMALLEST_PART:
                raise
    if not before_markup(notes).strip():
        raise PaodingError(_("The model wrote no summary."))
    return notes


def _answer(model: Completer, messages: list[Message]) -> str:
    notes = "".join(model.stream(messages)).strip()
    if not notes:
        raise PaodingError(_("The model wrote no summary."))
    return notes
