"""Turns the flags into the hooks of one pytest session."""

from __future__ import annotations

from typing import Any

import pytest

from .summary import Summary


def start(config: pytest.Config, options: Any) -> None:
    """Register what the flags ask for, once. Each part is imported only if it is needed."""
    plugins, here = config.pluginmanager, config.invocation_params.dir
    if plugins.has_plugin("qwright-summary"):
        return
    if options.qwright_untraced and not options.qwright_record:
        raise pytest.UsageError("qwright: --qwright-untraced needs --qwright-record=DIR")
    if options.qwright_times and not options.qwright_shard:
        raise pytest.UsageError("qwright: --qwright-times needs --qwright-shard=I/N")
    if options.qwright_affected and options.qwright_record and not options.qwright_untraced:
        raise pytest.UsageError(
            "qwright: a recording of only the affected tests would replace the full one; "
            "drop --qwright-record, or add --qwright-untraced"
        )
    summary = Summary()
    plugins.register(summary, "qwright-summary")
    plan = None
    if options.qwright_select:
        from .selection import Selection

        plan = Selection(here / options.qwright_select, summary)
        plugins.register(plan)
    if options.qwright_affected:
        from .affected import Affected

        plugins.register(Affected(config, here / options.qwright_affected, options, summary))
    if options.qwright_shard:
        from .sharding import Sharding

        plugins.register(Sharding(options, plan, summary))
    if options.qwright_record:
        from .recorder import Recorder

        plugins.register(Recorder(config, here / options.qwright_record, options, summary))
