import re
from importlib.resources import files

import pytest

from qwright import blocks
from qwright.agents import manuals

SNIPPETS = {
    f"{shelf}/{page.name}": code
    for shelf in ("cookbook", "knowledge", "skills")
    for page in (files("qwright.agents") / shelf).iterdir()
    for code in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
}


@pytest.mark.parametrize("page", sorted(SNIPPETS))
def test_every_snippet_that_an_agent_reads_runs(page):
    names = {}
    exec(SNIPPETS[page], names)
    assert {"outcome", "m", "cnf"} & names.keys()


@pytest.mark.parametrize("kernel", ["qaoa", "vqe", "grover"])
def test_the_manifest_lists_what_the_kernel_offers(kernel):
    manifest = manuals.blocks_manifest(kernel)
    for name in [*blocks.API["any"], *blocks.API[kernel]]:
        assert f"blocks.{name}" in manifest
    assert f"cookbook/{kernel}.md" in SNIPPETS
