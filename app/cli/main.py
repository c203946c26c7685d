"""The `setphrase` command. Commands import what they need when they run, so `--help` is quick."""

import warnings
from typing import Any

import click

from setphrase.cli import embed, label, models, queries, scan, startup
from setphrase.corpus.errors import SetphraseError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        warnings.formatwarning = lambda message, *where, **line: f"Note: {message}\n"
        try:
            return super().invoke(ctx)
        except SetphraseError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            # Click ends quietly on this one.
            raise
        except OSError as error:
            raise click.ClickException(str(error)) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    commands=[
        scan.scan,
        queries.phrases,
        queries.count,
        queries.kwic,
        queries.collocates,
        queries.bundles,
        queries.report,
        label.label,
        embed.embed,
        embed.neighbours,
        models.train,
        models.evaluate,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="setphrase")
def main() -> None:
    """Find idioms, phrasal verbs, compounds and sentence frames in corpora and text."""
    # Extensions that training loads report objects left at exit as leaks.
    if click.get_current_context().invoked_subcommand != "train":
        startup.collect_seldom()
