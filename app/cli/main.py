"""The `setphrase` command. Commands import what they need when they run, so `--help` is quick."""

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from setphrase.cli import (
    check,
    documents,
    embed,
    explore,
    label,
    live,
    models,
    queries,
    scan,
    searches,
    startup,
    usage,
)
from setphrase.core.errors import SetphraseError, without_credentials


@contextmanager
def _notes_on_stderr() -> Iterator[None]:
    log, handler = logging.getLogger("setphrase"), logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: log.warning("Note: %s", message)
            yield
    finally:
        log.removeHandler(handler)
        log.propagate = True


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _notes_on_stderr():
                return super().invoke(ctx)
        except SetphraseError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            # Click ends quietly on this one.
            raise
        except OSError as error:
            raise click.ClickException(without_credentials(str(error))) from error
        except click.ClickException as error:
            error.message = without_credentials(error.message)
            raise

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    commands=[
        explore.explore,
        scan.scan,
        scan.remove,
        scan.repair,
        queries.phrases,
        searches.count,
        searches.kwic,
        searches.distribution,
        searches.collocates,
        usage.sketch,
        queries.bundles,
        usage.frames,
        documents.contents,
        documents.document,
        documents.fields,
        usage.profile,
        queries.trends,
        queries.report,
        label.label,
        check.check,
        embed.embed,
        embed.neighbours,
        models.train,
        models.evaluate,
        live.stream,
        live.ingest,
        models.refresh,
        models.versions,
        models.rollback,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="setphrase")
def main() -> None:
    """Find idioms, phrasal verbs, compounds and sentence frames in corpora and text."""
    startup.collect_seldom()


def run() -> None:
    """In a process of its own, where no data frame will be given to Arrow."""
    if sys.argv[2:] and not {"-h", "--help", "train", "refresh"} & {*sys.argv}:
        startup.skip_pandas()
    main()
