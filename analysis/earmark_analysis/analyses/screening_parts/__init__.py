"""The parts of screening: what is noticed, who is excluded, and the figure of the listeners."""
