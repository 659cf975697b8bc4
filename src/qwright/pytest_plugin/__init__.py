"""The pytest plugin: its flags, and what each one turns on.

The distribution pytest-qwright ships this same package as `pytest_qwright`. So it runs on Python
3.9, imports its own modules relatively, and needs only pytest and coverage.py. pytest loads this
file at every start and Qwright loads it without pytest, so it imports nothing until asked.
"""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pytest

_FLAGS = {
    "record": ("DIR", "save what each test runs and reads, with its time and outcome"),
    "affected": ("DIR", "run the tests that the changes since this recording can affect"),
    "select": ("DIR", "run the tests that Qwright selected, and any that its data did not know"),
    "shard": ("I/N", "run one of N shards of equal time, counted from 1"),
    "times": ("DIR", "the recording whose times balance the shards"),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("qwright")
    # Both distributions may be loaded, and a flag can be added only once.
    if group.options:
        return
    for name, (value, text) in _FLAGS.items():
        group.addoption(f"--qwright-{name}", metavar=value, help=text)
    group.addoption(
        "--qwright-untraced",
        action="store_true",
        help="with --qwright-record: only add this run's true times and outcomes to the recording",
    )
    parser.addini("qwright_ignore", "patterns of files that cannot affect a test", type="args")


def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    _start(early_config, early_config.known_args_namespace)


def pytest_configure(config: pytest.Config) -> None:
    # A plugin that a conftest.py names is loaded too late for the hook above.
    _start(config, config.option)


def _start(config: pytest.Config, options: object) -> None:
    if any(getattr(options, f"qwright_{name}", None) for name in (*_FLAGS, "untraced")):
        # pytest would compile our modules anew to rewrite their asserts, of which they have none.
        finders, rewriter = list(sys.meta_path), getattr(config.pluginmanager, "rewrite_hook", None)
        sys.meta_path[:] = [finder for finder in finders if finder is not rewriter]
        try:
            from .session import start

            start(config, options)
        finally:
            sys.meta_path[:] = finders
