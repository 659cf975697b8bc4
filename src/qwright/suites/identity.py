"""How one test is named in different files. The plugin stands alone, so it holds the rules."""

from qwright.pytest_plugin.identity import address, clean_id, dotted_module, split_node_id

__all__ = ["address", "clean_id", "dotted_module", "split_node_id"]
