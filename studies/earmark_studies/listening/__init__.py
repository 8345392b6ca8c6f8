"""Sessions, answers, and the pages and API that listeners use."""
