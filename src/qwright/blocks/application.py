"""The command line that every generated application shares."""

import argparse
import functools
import inspect
import json
import logging
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, ParamSpec, TypeVar

from pydantic import ValidationError

from qwright.blocks.job import Job
from qwright.errors import InputError, QwrightError, describe_invalid
from qwright.record.answers import Answer
from qwright.record.trace import Outcome
from qwright.record.whole import WholeOutcome
from qwright.sandbox import pipe
from qwright.solver.options import SearchOptions

if TYPE_CHECKING:
    from qwright.solver.device_runner import DeviceRunner

OPTIONS_FILE = "settings.json"

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")

_finished_steps: dict[str, None] = {}


def step(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Decorator for a blueprint node's function, so that the record shows that it ran."""

    @functools.wraps(function)
    def noted(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
        returned = function(*arguments, **keywords)
        _finished_steps.setdefault(function.__name__)
        return returned

    return noted


def run_application(main: Callable[[Job], Mapping[str, Any]]) -> NoReturn:
    """Parse the arguments, call `main(job)`, and print the answer that it returns."""
    arguments = _parser().parse_args()
    pipe.connected = arguments.evidence
    progress = logging.getLogger("qwright")
    progress.addHandler(logging.StreamHandler())
    progress.setLevel(logging.INFO)

    def job_with(options: SearchOptions, device: "DeviceRunner | None") -> Job:
        part = tuple(arguments.part)
        return Job(arguments.data, options, arguments.backend, part, arguments.started, device)

    def rehearse(options: SearchOptions, device: "DeviceRunner") -> Answer:
        return _answer(main(job_with(options, device)))

    try:
        options, device = _options(arguments), None
        if arguments.estimate or arguments.backend not in (None, "aer"):
            from qwright.blocks.hardware import prepare

            source = Path(inspect.getfile(main)).read_text("utf-8")
            options, device = prepare(arguments, options, source, rehearse)
        job = job_with(options, device)
        _deliver(_answer(main(job)), job, arguments)
    except QwrightError as error:
        print(error, file=sys.stderr)
        if arguments.json:
            print(json.dumps(error.as_json()))
        sys.exit(error.exit_status)
    sys.exit(0)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=sys.modules["__main__"].__doc__,
        epilog=f"Defaults come from {OPTIONS_FILE} beside this program.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--data", type=Path, action="extend", nargs="+", default=[], metavar="FILE")
    add("--json", action="store_true", help="print one JSON object")
    add("--out", type=Path, metavar="DIR", help="write the selection for your test runner")
    add("--backend", help="aer, a fake backend or an IBM device")
    add("--yes", action="store_true", help="use a real device without asking")
    add("--estimate", action="store_true", help="only say what would be sent")
    add("--max-jobs", type=int, dest="max_rounds", metavar="N")
    add("--jobs", type=Path, metavar="DIR", help="save each job there, and send none twice")
    add("--decoupling", action="store_true", help="on a real device: dynamical decoupling")
    add("--twirling", action="store_true", help="on a real device: twirl gates and measurements")
    add("--seed", type=int)
    add("--qubits", type=int, help="the size of a block")
    add("--start", choices=["relaxation", "cold"])
    add("--shots", type=int)
    add("--max-blocks", type=int)
    add("--seconds", type=float, help="return the best solution within this time")
    add("--part", type=int, nargs=2, default=[0, 1], help=argparse.SUPPRESS)
    add("--started", type=float, help=argparse.SUPPRESS)
    add("--evidence", action="store_true", help=argparse.SUPPRESS)
    return parser


def _options(arguments: argparse.Namespace) -> SearchOptions:
    path = Path(sys.modules["__main__"].__file__ or "").with_name(OPTIONS_FILE)
    flags = {name: getattr(arguments, name, None) for name in SearchOptions.model_fields}
    try:
        stored = SearchOptions.model_validate_json(path.read_bytes() if path.exists() else "{}")
        # Settings without it are release 0.1.0's, whose seeds give their samples only on Aer.
        if path.exists() and "round_blocks" not in stored.model_fields_set:
            arguments.backend = arguments.backend or "aer"
        given = {name: value for name, value in flags.items() if value is not None}
        return SearchOptions(**stored.model_dump() | given)
    except ValidationError as error:
        raise InputError(f"Bad flag or {OPTIONS_FILE}: {describe_invalid(error)}") from error


def _answer(returned: Mapping[str, Any]) -> Answer:
    try:
        return Answer.model_validate(returned).model_copy(update={"steps": list(_finished_steps)})
    except ValidationError as error:
        raise QwrightError(f"main returned no usable answer: {describe_invalid(error)}") from error


def _deliver(answer: Answer, job: Job, arguments: argparse.Namespace) -> None:
    if arguments.evidence:
        # On a line of its own, whatever the program printed before.
        print(f"\n{answer.model_dump_json()}")
        return
    if stopped := answer.quantum_work().stopped_by == "deadline":
        print("The clock stopped the search: allow more with --seconds.", file=sys.stderr)
    for note in job._device_runner.remarks() if job._device_runner else ():
        print(note, file=sys.stderr)
    if not answer.claims_feasible:
        raise QwrightError("No solution was found that meets every constraint on this data.")
    shown = answer.model_dump(include={"selected", "solution", "objective"}, exclude_none=True)
    if answer.selected is not None:
        shown |= _deliver_tests(answer, job, arguments.out)
    if arguments.json:
        print(json.dumps(shown | ({"stopped_by": "deadline"} if stopped else {})))
        return
    for line in shown.get("selected") or [f"{k} = {v}" for k, v in (answer.solution or {}).items()]:
        print(line)
    print(f"objective: {answer.objective:.10g}", file=sys.stderr)


def _deliver_tests(answer: Answer, job: Job, out: Path | None) -> dict[str, Any]:
    """Order and shard the tests as the run did, where the model states its requirement."""
    from qwright.suites.model import SelectionModel
    from qwright.suites.selection import Selection, arrange, write_selection

    model, selection, unit = job._searched, Selection(answer.selected or []), None
    if isinstance(model, SelectionModel) and isinstance(answer.evidence, Outcome | WholeOutcome):
        values, unit = answer.evidence.values, model.time_unit
        # A program that changed the model, or the search's answer, keeps its own selection.
        if model.is_as_stated() and model.selected(values) == answer.selected:
            selection = arrange(model.requirement, model.suite, values, unit)
    if out:
        selection.notes += write_selection(out, job.suite(), selection, unit)
    for note in selection.notes:
        print(note, file=sys.stderr)
    more = {"shards": selection.shards, "apfd": selection.apfd}
    return {"selected": selection.tests} | {k: v for k, v in more.items() if v is not None}
