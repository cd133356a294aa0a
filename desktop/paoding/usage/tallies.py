"""One conversation's figures, by local day and model."""

import time
from collections import defaultdict

from msgspec.structs import astuple

from paoding.usage.events import Tokens
from paoding.usage.model import Tally

_QUARTER_HOUR = 15 * 60  # every time zone's midnight falls on one


class Tallies:
    def __init__(self) -> None:
        self._cells = defaultdict[tuple[str, str], Tally](Tally)
        self._quarter, self._day = -1, ""

    def at(self, time_ms: int, model: str) -> Tally:
        if (quarter := time_ms // (_QUARTER_HOUR * 1000)) != self._quarter:
            self._quarter, self._day = quarter, time.strftime("%Y-%m-%d", time.localtime(quarter * _QUARTER_HOUR))
        return self._cells[self._day, model]

    def add_request(self, time_ms: int, model: str, tokens: Tokens | None) -> Tally:
        tally = self.at(time_ms, model)
        tally.requests += 1
        if tokens:
            tally.input_tokens += tokens.input_tokens
            tally.cache_read_tokens += tokens.cache_read_tokens
            tally.cache_write_tokens += tokens.cache_write_tokens
            tally.output_tokens += tokens.output_tokens
        return tally

    def cells(self) -> list[tuple[str, str, tuple[int, ...]]]:
        return [(day, model, astuple(tally)) for (day, model), tally in self._cells.items()]
