import time

from support.sampling import selection

from qwright.blocks.job import Job
from qwright.solver.options import SearchOptions


def test_the_time_limit_counts_from_the_start_of_the_process():
    options = SearchOptions(seconds=100)
    assert Job([], options).seconds_left > 50
    search = Job([], options, started=time.monotonic() - 99).search(selection("floor"))
    assert list(search) == []
    assert (search.outcome().trace.stopped_by, search.outcome().feasible) == ("deadline", True)
