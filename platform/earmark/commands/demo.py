import threading

import click

from earmark.commands.serve import address_options
from earmark.commands.terminal import progress_bar


@click.command("demo")
@address_options
def command(host: str, port: int) -> None:
    """Set up the example studies, then serve them."""
    from earmark import database, supervisor

    supervisor.require_free(host, port)
    database.open_database()
    from earmark.demo import setup
    from earmark.demo.material import DEMOS

    with progress_bar() as progress:
        first = setup.set_up(DEMOS[0], progress)
    password = setup.new_login()

    def rest() -> None:
        from earmark.demo import models

        models.ask_for(DEMOS[0], first)
        studies = [setup.set_up(demo) for demo in DEMOS[1:]]
        for demo, study in zip(DEMOS[1:], studies, strict=True):
            models.ask_for(demo, study)
        click.echo(f"All {len(DEMOS)} demo studies are open. Their models appear under Models as they are trained.")

    def greet(url: str) -> None:
        click.echo(f"Listener link: {url}{first.listener_path}")
        click.echo(f"Admin: {url}/admin/\nUsername: {setup.USER}\nPassword: {password}")
        click.echo("The other demo studies, simulated listeners, reports and models follow. Stop with Ctrl+C.")
        threading.Thread(target=rest, daemon=True).start()

    supervisor.serve(host, port, greet)
