"""The parts of term reduction, which serve both marked and graded terms."""
