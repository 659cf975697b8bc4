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


def text_of(name):
    return PAGES[name].read_text("utf-8")


@pytest.mark.parametrize("name", [name for name in PAGES if BLOCK.search(text_of(name))])
def test_a_pages_commands_and_snippets_run_in_order(name, examples):
    shutil.copytree(examples, "src/qwright/examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for kind, body in BLOCK.findall(text_of(name)):
        lines = re.findall(r"^\$ (?:uv run )?(.*)", body.replace("\\\n", ""), re.MULTILINE)
        commands = [["bash", "-c", line] for line in lines]
        for command in commands if kind == "console" else [[sys.executable, "-c", body]]:
            ran = subprocess.run(
                command, capture_output=True, text=True, env=os.environ | {"PATH": path}
            )
            assert ran.returncode == 0, f"{command[-1]}\n{ran.stdout}\n{ran.stderr}"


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
