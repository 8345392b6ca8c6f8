"""The parts of a timbre space, from graded terms or from judged dissimilarities."""
