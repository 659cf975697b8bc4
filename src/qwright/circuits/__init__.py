"""Protocol-guided circuits: tasks, the protocol, the evaluator, the audit and deployment."""
