"""The parts of the reliability section: results first, then the sentences and blocks made from them."""
