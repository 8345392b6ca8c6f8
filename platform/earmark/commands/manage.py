import click

# These work on the code or on the migrations themselves, so they must not migrate first.
_WITHOUT_MIGRATING = {"check", "collectstatic", "help", "makemigrations", "migrate", "showmigrations", "spectacular"}


@click.command("manage", context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def command(arguments: tuple[str, ...]) -> None:
    """Run one of Django's commands, such as createsuperuser."""
    from django.core.management import execute_from_command_line

    from earmark import database

    if arguments and arguments[0] not in _WITHOUT_MIGRATING:
        database.open_database()
    else:
        database.set_up()
    execute_from_command_line(["earmark manage", *arguments])
