"""The manual's commands and snippets run, its links lead somewhere, and its lists are whole."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import qwright
from qwright import blocks
from qwright.cli.app import app
from qwright.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.DOTALL | re.MULTILINE)
# In a console block: a command, the exit status if it is not 0, and the output shown.
COMMAND = re.compile(r"^\$ (?:uv run )?(.*?)(?: +# exits (\d))?\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def text_of(name):
    return PAGES[name].read_text("utf-8")


def run(*command):
    """As in a reader's shell: with the environment active, and not inside a test."""
    variables = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    ran = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=variables
    )
    return ran.returncode, ran.stdout


def first_line_missing(shown, printed):
    """The lines shown must be printed in order. Spacing is free, and … stands for any text."""
    rest = " ".join(printed.split())
    for line in shown.splitlines():
        for piece in " ".join(line.split()).split("…"):
            if piece not in rest:
                return line
            rest = rest[rest.index(piece) + len(piece) :]
    return None


def test_stale_output_is_noticed():
    printed = "Start   3 (rounded)\nGap   1%\nOptimum   4\n"
    assert first_line_missing("Start 3 (…)\nOptimum 4", printed) is None
    assert first_line_missing("Start 3 (…)\nOptimum 5", printed) == "Optimum 5"
    assert first_line_missing("Optimum 4\nStart 3", printed) == "Start 3"


@pytest.mark.parametrize("name", [name for name in PAGES if BLOCK.search(text_of(name))])
def test_a_pages_commands_and_snippets_run_and_print_what_it_shows(name, examples, monkeypatch):
    shutil.copytree(examples, "src/qwright/examples")
    for kind, body in BLOCK.findall(text_of(name)):
        if kind == "python":
            status, printed = run(sys.executable, "-c", body)
            assert status == 0, printed
            continue
        for command, exits, shown in COMMAND.findall(body.replace("\\\n", "")):
            if command.startswith("cd "):
                monkeypatch.chdir(command.removeprefix("cd "))
                continue
            status, printed = run("bash", "-c", command)
            assert status == int(exits or 0), f"{command}\n{printed}"
            assert first_line_missing(shown, printed) is None, f"{command}\n{printed}"


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(name)):
        target = PAGES[name].parent / file if file else PAGES[name]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def flags_of(command):
    own = [flag for parameter in command.params for flag in parameter.opts if flag[:2] == "--"]
    return own + [
        flag for sub in getattr(command, "commands", {}).values() for flag in flags_of(sub)
    ]


def test_the_reference_pages_leave_nothing_out():
    assert [
        name for name in Settings.model_fields if f"`{name}`" not in text_of("settings.md")
    ] == []
    public = [*qwright.__all__, *blocks.__all__]
    assert [name for name in public if f"`{name}`" not in text_of("api.md")] == []
    manual = text_of("commands.md") + text_of("studies.md") + "--version"
    assert [flag for flag in flags_of(typer.main.get_command(app)) if flag not in manual] == []
    assert [name for name in PAGES if name not in text_of("README.md") + "README.md"] == []


def test_the_files_and_functions_that_the_architecture_names_exist():
    package = Path(qwright.__file__).parent
    named = re.findall(r"`([\w./]+)`", text_of("architecture.md"))
    to_be_written = ("NAME", "greedy")
    paths = [name for name in named if "/" in name and not any(w in name for w in to_be_written)]
    assert [p for p in paths if not (package / p).exists() and not (ROOT / p).exists()] == []

    modules = {path.stem for path in package.rglob("*")} | {"qwright"}
    code = "\n".join(path.read_text("utf-8") for path in package.rglob("*.py"))
    defined = re.findall(r"^ *(?:def |class )?(\w+)(?:[(:\[]| =)", code, re.MULTILINE)
    dotted = [name for name in named if re.fullmatch(r"\w+(\.(?!py$|toml$)\w+)+", name)]
    parts = {part for name in dotted for part in name.split(".")}
    assert parts - modules - set(defined) == set()
