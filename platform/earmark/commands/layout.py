"""The options that say how a table of answers is read."""

from functools import cached_property
from typing import get_args

import click


class WithLayout(click.Command):
    """Has an option for each field of `Layout`, which is imported only when this command runs or is explained."""

    @cached_property
    def _layout_options(self) -> list[click.Parameter]:
        from earmark_analysis.tables.layout import Layout

        options: list[click.Parameter] = []
        for name, field in Layout.model_fields.items():
            given = (get_args(field.annotation) or [field.annotation])[0]
            kind = (
                click.Choice(get_args(given)) if get_args(given) else click.IntRange(min=1) if given is int else given
            )
            flag = f"--{name.replace('_', '-')}"
            options.append(click.Option([flag], type=kind, is_flag=given is bool, help=field.description))
        return options

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        *own, explain = super().get_params(ctx)
        return [*own, *self._layout_options, explain]
