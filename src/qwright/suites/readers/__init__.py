"""Users' files to a suite."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from qwright.suites.suite import Column, Coverage, Suite


def read_suite(paths: Iterable[str | Path]) -> Suite:
    """Read a CSV table and, optionally, a JSON map from each test to what it covers."""
    files = {Path(path).suffix: Path(path).read_text("utf-8-sig") for path in paths}
    header, *rows = csv.reader(files[".csv"].splitlines())
    ids, *others = zip(*rows, strict=True)
    columns = {}
    for name, cells in zip(header[1:], others, strict=True):
        try:
            columns[name] = Column(cells, np.array(cells, dtype=float))
        except ValueError:
            columns[name] = Column(cells)
    coverages = {}
    if ".json" in files:
        covered = json.loads(files[".json"])
        items: dict[object, int] = {}
        found = [[items.setdefault(i, len(items)) for i in covered.get(t, ())] for t in ids]
        starts = np.cumsum([0, *map(len, found)])
        indices = np.array([index for row in found for index in row])
        matrix = csr_array((np.ones(len(indices), bool), indices, starts), (len(ids), len(items)))
        matrix.sum_duplicates()
        coverages["coverage"] = Coverage(matrix, [str(item) for item in items], "lines")
    return Suite(ids, columns, coverages)
