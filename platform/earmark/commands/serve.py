from collections.abc import Callable
from typing import Any

import click

from earmark.home import DEFAULT_PORT


def address_options(function: Callable[..., Any]) -> Callable[..., Any]:
    host = click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to the network.")
    port = click.option("--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(1, 65535))
    return host(port(function))


@click.command("serve")
@address_options
def command(host: str, port: int) -> None:
    """Migrate, then run the web server and the workers."""
    from earmark import database, supervisor

    supervisor.require_free(host, port)
    database.open_database()
    from django.contrib.auth.models import User

    def greet(url: str) -> None:
        click.echo(f"Admin: {url}/admin/")
        if not User.objects.exists():
            click.echo("There is no account yet. Make one with: earmark manage createsuperuser")

    supervisor.serve(host, port, greet)
