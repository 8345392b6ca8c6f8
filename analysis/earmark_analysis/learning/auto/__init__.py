"""The parts of the default method: its descriptors, its altered copies, its learner and its choice."""
