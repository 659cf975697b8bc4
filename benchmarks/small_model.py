"""A small local model reads the phrasings, through llama-server, with `lean` and structured output.

    eval "$(.ci/install-llama)"
    uv run --script .ci/llama/convert.py smol.gguf HuggingFaceTB/SmolLM2-1.7B-Instruct
    "$(dirname "$LLAMA_SERVER")/llama-quantize" smol.gguf smol-q8.gguf Q8_0
    python benchmarks/small_model.py DATA_FOLDER smol-q8.gguf [--only 0 1] [--attempts 1]

For each it prints whether the first reply was valid, and how the run ended. A clear phrasing is
read rightly if the selection meets its true meaning and is within 0.1% of that one's optimum. Any
other is read rightly if the run stops with a question.
"""

import argparse
import json
import os
import socket
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import qwright
from qwright.agents.brief import RunTask
from qwright.agents.replies import MalformedReplyError, read_reply
from qwright.agents.transcript import Transcript
from qwright.errors import QwrightError, RequirementError
from qwright.suites.model import build_model
from qwright.suites.readers import read_suite
from qwright.suites.requirement import Requirement
from qwright.suites.totals import broken_rules, objective_of
from qwright.verify.reference import solve_exactly

PATIENT = {"request_seconds": 3600, "run_seconds": 7200}


@contextmanager
def serving(weights):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 8192 --parallel 1 --jinja --seed 0"
    # conda-forge's build converts half floats in software, which makes attention slow.
    options += " --cache-type-k f32 --cache-type-v f32 --flash-attn off"
    command = [os.environ["LLAMA_SERVER"], "--model", weights, *options.split()]
    url, direct = f"http://127.0.0.1:{port}", build_opener(ProxyHandler({}))
    os.environ |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "none"}
    os.environ["NO_PROXY"] = "127.0.0.1"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), direct.open(f"{url}/health", timeout=5):
                    break
                time.sleep(0.5)
            else:
                raise SystemExit("llama-server did not start")
            yield
        finally:
            server.kill()


def outcome(phrasing, table, out, attempts):
    settings = {"model": "openai-chat:smol", "reply_tokens": 1024, **PATIENT}
    try:
        result = qwright.run(
            text=phrasing["text"], data=table, out=out, lean=True, attempts=attempts, **settings
        )
    except RequirementError as question:
        return "needless question" if phrasing["meaning"] else "right", str(question)
    except QwrightError as error:
        return "no answer", str(error)
    if not result.accepted or result.objective is None:
        return "no answer", result.reason
    said = " ".join(result.understood)
    if phrasing["meaning"] is None or result.selected is None:
        return "wrong answer", said
    meaning, suite = Requirement.model_validate(phrasing["meaning"]), read_suite([table])
    best = solve_exactly(build_model(meaning, suite), 60).objective
    near = abs(objective_of(meaning, suite, result.selected) - best) <= 1e-3 * abs(best)
    right = near and not broken_rules(meaning, suite, result.selected)
    return "right" if right else "wrong answer", said


def first_reply(out):
    replies = list(Transcript(out / "transcript.jsonl").replies.values())
    if not replies:
        return "none"
    if replies[0].reply.truncated:
        return "cut off"
    try:
        read_reply(replies[0].reply.text, RunTask)
    except MalformedReplyError:
        return "invalid"
    return "valid"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("weights")
    parser.add_argument("--only", type=int, nargs="+", help="the phrasings' numbers, from 0")
    parser.add_argument("--attempts", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder for the runs")
    given = parser.parse_args()
    folder = given.data / "phrasings"
    phrasings = json.loads((folder / "phrasings.json").read_text())
    firsts, outcomes = Counter(), Counter()
    with serving(given.weights), tempfile.TemporaryDirectory() as scratch:
        for number in given.only or range(len(phrasings)):
            phrasing, out = phrasings[number], Path(given.keep or scratch, str(number))
            ended, said = outcome(phrasing, folder / "suite.csv", out, given.attempts)
            firsts[first := first_reply(out)] += 1
            outcomes["clear" if phrasing["meaning"] else "unclear", ended] += 1
            print(f"{number:2} {phrasing['kind']:10} {first:8} {ended}: {said:.200}", flush=True)
    print(f"First replies: {dict(firsts)}\nOutcomes: {dict(outcomes)}")


if __name__ == "__main__":
    main()
