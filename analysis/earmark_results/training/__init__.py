"""Asking workers for models, from a study's part or a set of clips. The admin, the API and the demo go through here."""
