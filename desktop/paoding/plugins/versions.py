"""npm's versions and ranges. Ranges are read as the host reads them, with `includePrerelease`."""

import operator
import re

from semver import Version

_NUMBER = r"0|[1-9]\d*|[xX*]"
_PARTIAL = re.compile(rf"v?({_NUMBER})(?:\.({_NUMBER})(?:\.({_NUMBER})(?:-([0-9A-Za-z.-]+))?)?)?", re.ASCII)
_TESTS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt, "=": operator.eq}
_Bound = tuple[str, Version]


def parse(text: str | None) -> Version | None:
    try:
        return Version.parse((text or "").strip().lstrip("vV"))
    except ValueError:
        return None


def is_newer(candidate: str | None, installed: str | None) -> bool:
    new, old = parse(candidate), parse(installed)
    return new is not None and old is not None and new > old


def satisfies(version: Version, wanted: str) -> bool:
    """An invalid range is never met."""
    return any(all(_TESTS[sign](version, bound) for sign, bound in bounds) for bounds in _alternatives(wanted))


def is_below(version: Version, wanted: str) -> bool:
    """Whether only later versions can meet the range."""
    alternatives = _alternatives(wanted)
    return bool(alternatives) and all(
        any(version < bound for sign, bound in bounds if "<" not in sign) for bounds in alternatives
    )


def _alternatives(wanted: str) -> list[list[_Bound]]:
    try:
        return [_bounds(re.sub(r"\+[0-9A-Za-z.-]+", "", part).strip()) for part in wanted.split("||")]
    except ValueError:
        return []


def _bounds(alternative: str) -> list[_Bound]:
    if hyphen := re.fullmatch(r"(\S+)\s+-\s+(\S+)", alternative):
        (low, low_tag), (high, high_tag) = _split(hyphen[1]), _split(hyphen[2])
        start = [(">=", _version(low, low_tag or "0"))]
        return [*start, ("<=", _version(high, high_tag))] if high_tag else start + _before_next(high)
    terms = re.sub(r"([<>=~^])\s+", r"\1", alternative).split()
    return [bound for term in terms for bound in _term(term)]


def _term(term: str) -> list[_Bound]:
    sign = next((sign for sign in (">=", "<=", "~>", ">", "<", "=", "~", "^") if term.startswith(sign)), "")
    text = term.removeprefix(sign)
    numbers, tag = _split(text)
    is_whole = len(numbers) == 3
    start = _version(numbers, tag if is_whole else "0")
    if sign in ("~", "~>"):
        return [(">=", start), *_before_next(numbers[:2])]
    if sign == "^":
        fixed = next((index + 1 for index, number in enumerate(numbers) if number), len(numbers))
        return [(">=", start), *_before_next(numbers[:fixed])]
    if re.match(r"[^-]*[xX*]\.\d", text):
        raise ValueError(term)
    if is_whole:
        return [(sign or "=", start)]
    if sign == ">":
        return [(">=", bound) for _sign, bound in _before_next(numbers)] or [("<", start)]
    if sign in ("<", ">="):
        return [(sign, start)]
    return _before_next(numbers) + ([] if sign == "<=" else [(">=", start)])


def _split(text: str) -> tuple[list[int], str | None]:
    """The numbers before the first wildcard, and the prerelease tag of a whole version."""
    found = _PARTIAL.fullmatch(text)
    if found is None or (found[4] and not Version.is_valid(f"0.0.0-{found[4]}")):
        raise ValueError(text)
    numbers = []
    for part in found.groups("x")[:3]:
        if not part.isdigit():
            break
        numbers.append(int(part))
    return numbers, found[4] if len(numbers) == 3 else None


def _version(numbers: list[int], tag: str | None) -> Version:
    major, minor, patch = [*numbers, 0, 0, 0][:3]
    return Version(major, minor, patch, tag)


def _before_next(numbers: list[int]) -> list[_Bound]:
    return [("<", _version([*numbers[:-1], numbers[-1] + 1], "0"))] if numbers else []
