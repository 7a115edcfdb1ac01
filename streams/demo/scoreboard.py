"""The demo's view: the latest predictions, ticked off as they come true."""

import sys
import threading
import time
from collections import deque
from collections.abc import Iterable
from datetime import datetime

from rich.console import Group
from rich.live import Live
from rich.table import Table
from rich.text import Text

from models.engine.results import Outcome, Prediction

SHOWN = 12
SHOWN_AT = 10
"""Only the prediction at this many adopters is shown for each hashtag, which leaves time to see it come true."""


class Scoreboard:
    def __init__(self, since: datetime) -> None:
        self._since = since
        self._latest: deque[Prediction] = deque(maxlen=SHOWN)
        self._true: dict[str, set[str]] = {}
        self._predictions = self._candidates = self._outcomes = 0

    def add(self, record: Prediction | Outcome) -> None:
        if isinstance(record, Outcome):
            if record.prediction_id in self._true:
                self._true[record.prediction_id].add(record.user)
                self._outcomes += 1
        elif record.time >= self._since:
            self._predictions, self._candidates = self._predictions + 1, self._candidates + len(record.candidates)
            self._true[record.id] = set()
            if len(self._true) > 10_000:
                del self._true[next(iter(self._true))]
            if record.adopter_count == SHOWN_AT:
                self._latest.append(record)

    def totals(self) -> str:
        share = f" ({self._outcomes / self._candidates:.0%})" if self._candidates else ""
        named = f"{self._predictions:,} predictions named {self._candidates:,} candidates"
        return f"{named}; {self._outcomes:,} came true so far{share}. The data is synthetic."

    def view(self, rows: int = SHOWN) -> Group:
        table = Table("Hashtag", f"Predicted at its {SHOWN_AT}th adopter (✓ has adopted since)", box=None)
        for prediction in list(self._latest)[-rows:]:
            adopted = self._true.get(prediction.id, ())
            names = (
                Text(f"✓{candidate.user}", "green") if candidate.user in adopted else Text(candidate.user, "dim")
                for candidate in prediction.candidates
            )
            table.add_row(f"#{prediction.hashtag}", Text(" ").join(names))
        return Group(table, Text(self.totals(), "bold"))


def show(board: Scoreboard, records: Iterable[Prediction | Outcome | None], stopping: threading.Event) -> None:
    """Keep the view up to date in a terminal; otherwise print it now and then."""
    interactive, shown_at = sys.stdout.isatty(), time.monotonic()
    with Live(auto_refresh=False, transient=False) as live:
        for record in records:
            if stopping.is_set():
                break
            if record:
                board.add(record)
            if time.monotonic() - shown_at > (0.25 if interactive else 5):
                shown_at = time.monotonic()
                if interactive:
                    live.update(board.view(), refresh=True)
                else:
                    live.console.print(board.view(rows=3))
        live.update(board.view())
    print()
