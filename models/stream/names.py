"""Names to table rows and back."""

from collections.abc import Iterable

import numpy as np

from models.compute.arrays import Array

NOBODY = 0
"""Row 0 of every table belongs to no name. A reference to whoever is evicted or erased is set to it."""


class Names:
    """Hands out the lowest free row to each new name."""

    def __init__(self, by_row: list[str] | None = None) -> None:
        self.by_row = by_row or [""]
        self.rows = {name: row for row, name in enumerate(self.by_row) if name}
        self._free = [row for row in range(len(self.by_row) - 1, NOBODY, -1) if not self.by_row[row]]

    def __len__(self) -> int:
        return len(self.rows)

    def admit(self, names: list[str]) -> tuple[Array, list[int]]:
        """Each name's row, and which of those rows are new."""
        known = self.rows.get
        rows = np.array([known(name, NOBODY) for name in names], np.int32)
        unknown = np.flatnonzero(rows == NOBODY).tolist()
        new: list[int] = []
        for name in dict.fromkeys(names[i] for i in unknown):
            if not self._free:
                self._free.append(len(self.by_row))
                self.by_row.append("")
            new.append(row := self._free.pop())
            self.rows[name], self.by_row[row] = row, name
        rows[unknown] = [self.rows[names[i]] for i in unknown]
        return rows, new

    def release(self, rows: Iterable[int]) -> None:
        for row in rows:
            del self.rows[self.by_row[row]]
            self.by_row[row] = ""
            self._free.append(row)
        self._free.sort(reverse=True)

    def of(self, rows: Array) -> list[str]:
        by_row = self.by_row
        return [by_row[row] for row in rows.tolist()]
