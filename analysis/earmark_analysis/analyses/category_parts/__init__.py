"""The parts of the report on graded terms: the Thurstone scales, and the tables, sentences and figures from them."""
