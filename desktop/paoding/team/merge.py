"""Joining unsaved edits with a change that someone else made to the file."""

from paoding.team.form import Form, is_entry, is_within, settled, subtree
from paoding.team.splice import Key


def merge(base: Form, mine: Form, theirs: Form) -> tuple[Form, list[Key]]:
    """Both sides' changes, and the keys that they changed differently. For those, the result holds mine."""
    # A role or workspace that one side removed and the other changed collides as a whole.
    removed = [key for key in base if is_entry(key) and (key in mine) != (key in theirs)]
    wholes = [key for key in removed if subtree(base, key) not in (subtree(mine, key), subtree(theirs, key))]
    collisions = [key for key in wholes if not any(key[:2] == top != key for top in wholes)]
    merged: Form = {}
    for key in {**theirs, **mine}:
        old, own, other = base.get(key), mine.get(key), theirs.get(key)
        is_in_a_whole = any(is_within(key, top) for top in wholes)
        value = other if own == old and not is_in_a_whole else own
        if is_entry(key):
            value = other if value == "" and other else value  # both sides added it
        elif old not in (own, other) and own != other and not is_in_a_whole:
            collisions.append(key)
        if value is not None:
            merged[key] = value
    return merged, collisions


def differs(one: Form, other: Form, key: Key) -> bool:
    return settled(subtree(one, key)) != settled(subtree(other, key))
