"""Makes Django and its database ready for a command."""

import os

import django
from django.core.management import call_command
from django.db import OperationalError, connection

from earmark.home import home
from earmark_analysis.errors import InputError


def set_up() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "earmark.settings")
    django.setup()


def open_database() -> None:
    """Set Django up, and create or migrate the database where it needs that."""
    from django.db.migrations.executor import MigrationExecutor
    from filelock import FileLock

    with FileLock(home() / "migrate.lock"):
        set_up()
        try:
            executor = MigrationExecutor(connection)
        except OperationalError as error:
            raise InputError(f"The database cannot be opened. Check DATABASE_URL and EARMARK_HOME. {error}") from None
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, interactive=False)
