"""The sizes in `presets/sizes.json`, which `tests/overhead/record_sizes.py` reads off real hosts' requests."""

import json
from functools import cache
from typing import Any

from paoding.base.bundled import PRESETS
from paoding.host.generations import Generation, generation_of


@cache
def by_version() -> dict[str, Any]:
    return dict(json.loads((PRESETS / "sizes.json").read_bytes()))


def sizes_on(generation: Generation) -> Any:
    """A measured host of the same kind stands in for any other."""
    return next(sizes for version, sizes in by_version().items() if generation_of(version).roles == generation.roles)
