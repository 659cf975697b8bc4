"""The command line: each file parses one command, calls a workflow and prints."""
