"""Real agents and a real centre under random faults."""
