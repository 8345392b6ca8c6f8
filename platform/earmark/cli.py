"""The `earmark` command. Each module of `earmark.commands` that defines `command` is a subcommand."""

import importlib
import io
import pkgutil
import sys
from typing import Any

import click

from earmark import commands
from earmark_analysis.errors import InputError


class Earmark(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return getattr(importlib.import_module(f"{commands.__name__}.{cmd_name}"), "command", None)

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):  # tables are UTF-8 whatever the locale
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe has had enough
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}") from None


@click.group(cls=Earmark)
@click.version_option(package_name="earmark")
def main() -> None:
    """Listening tests, from a folder of audio to a report and a trained model."""
