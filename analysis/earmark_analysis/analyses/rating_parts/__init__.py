"""The parts of the ratings report: results first, then the tables, sentences and figures made from them."""
