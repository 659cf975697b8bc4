"""One run of an application: its data, its options, and the tools that they configure."""

import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qwright.errors import InputError
from qwright.sandbox import pipe
from qwright.solver import clock
from qwright.solver.options import SearchOptions

if TYPE_CHECKING:
    from qwright.device.calibration import Device
    from qwright.model import Model
    from qwright.solver.device_runner import DeviceRunner
    from qwright.solver.runner import CircuitRunner
    from qwright.solver.search import Search
    from qwright.solver.whole import WholeSearch
    from qwright.suites.suite import Suite

# Of the time limit, what is kept back for printing the answer.
RESERVE_SHARE, RESERVE_SECONDS = 0.1, 1.0


class Job:
    """What `main` is given."""

    def __init__(
        self,
        files: list[Path],
        options: SearchOptions | None = None,
        backend: str | None = None,
        part: tuple[int, int] = (0, 1),
        started: float | None = None,
        device: "DeviceRunner | None" = None,
    ) -> None:
        """The time limit counts from `started`, a reading of `time.monotonic`, or else from now."""
        options = options or SearchOptions()
        self._files, self._options, self._backend, self._part = files, options, backend, part
        usable = options.seconds * (1 - RESERVE_SHARE) - RESERVE_SECONDS
        self._deadline = (clock.now() if started is None else started) + usable
        self._searched: Model | None = None
        self._device_runner = device

    @property
    def seed(self) -> int:
        """The seed for any random choice."""
        return self._options.seed

    @property
    def seconds_left(self) -> float:
        """How long a search or an optimizer may still take."""
        return max(self._deadline - clock.now(), 0)

    def suite(self) -> "Suite":
        """The --data files as a test suite; `suite.ids[i]` is the id of test i."""
        return self._suite

    def data(self) -> list[Any]:
        """The contents of each --data file, in order."""
        from qwright.blocks.data import read_data

        return [read_data(file) for file in self._files]

    def model(self) -> "Model":
        """The one --data file, an LP file or a model's JSON."""
        from qwright.compiler.reading import read_model

        if len(self._files) != 1:
            raise InputError("Give one model file with --data.")
        return read_model(self._files[0])

    def search(self, model: "Model") -> "Search | WholeSearch":
        """A block search on the model, within this run's limits."""
        from qwright.solver.search import Search

        self._searched = model
        if self._options.decompose == "none":
            from qwright.solver.whole import WholeSearch

            return WholeSearch(model, self._options, self._device)
        limits = {"seconds": self.seconds_left, "part": self._part}
        return Search(model, self._options.model_copy(update=limits))

    def sampler(self) -> Any:
        """A seeded SamplerV2 on the chosen backend; it transpiles by itself."""
        from qwright.blocks.primitives import ProxySampler

        if pipe.connected:
            return ProxySampler(pipe.ask, self.seed)
        runner = self._runner
        direct = None if runner.device else lambda pubs: runner.aer.run(pubs)
        return ProxySampler(runner.serve, self.seed, direct)

    def estimator(self) -> Any:
        """An EstimatorV2 on the chosen backend; exact on the simulator."""
        from qwright.blocks.primitives import ProxyEstimator

        return ProxyEstimator(
            pipe.ask if pipe.connected else self._runner.serve, bool(self._device)
        )

    @cached_property
    def _runner(self) -> "CircuitRunner":
        from qwright.solver.runner import CircuitRunner

        wide = self._options.decompose == "none"
        return CircuitRunner(self._backend, self.seed, None, wide, self._device_runner)

    @cached_property
    def _device(self) -> "Device | None":
        from qwright.device.calibration import DEVICE, Device

        if not pipe.connected:
            return self._runner.device.device if self._runner.device else None
        given = Path(DEVICE)
        return Device.model_validate_json(given.read_bytes()) if given.exists() else None

    @cached_property
    def _suite(self) -> "Suite":
        from qwright.suites.readers import read_suite

        if not self._files:
            raise InputError("Give the test suite's files with --data.")
        suite = read_suite(self._files)
        for coverage in suite.coverages.values():
            if coverage.unjoined:
                print(f"warning: {coverage.unjoined}", file=sys.stderr)
        return suite
