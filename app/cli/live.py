"""The commands that read a Kafka topic."""

import logging
from typing import Any

import click

from setphrase.cli import options

_kafka = options.together(
    click.option("--broker", metavar="HOST:PORT", required=True),
    click.option("--topic", metavar="IN", required=True),
    click.option(
        "--kafka-config",
        type=click.Path(exists=True, dir_okay=False),
        envvar="SETPHRASE_KAFKA_CONFIG",
        help="TLS and SASL settings.",
    ),
    click.option("--max-message-bytes", type=options.POSITIVE, help="[default: 1 MiB]"),
    click.option(
        "--metrics",
        metavar="[HOST:]PORT",
        help="Where to serve /metrics and /health.  [default: a free port on loopback]",
    ),
    options.fields,
)


def _quieten_libraries() -> None:
    """They log each retry, and their debug lines can hold credentials. What matters, we say."""
    for name in ("aiokafka", "faust", "mode", "asyncio", "dotenv"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)


@click.command()
@_kafka
@click.option("--output", metavar="OUT", required=True, help="Made if it is absent.")
@click.option("--dead-letter", metavar="TOPIC", help="[default: OUT-dead]")
@click.option(
    "--group",
    metavar="NAME",
    help="Workers that share it share the work.  [default: setphrase-IN-OUT]",
)
@options.model
@options.threshold
@options.store_phrases
@options.lexicon
@options.lang
def stream(**settings: Any) -> None:
    """Label a topic's messages into another topic, at least once each.

    It takes up a changed model or lexicon without a restart. SIGTERM drains and exits.
    """
    _quieten_libraries()
    from setphrase.api import live

    live.stream(**options.given(**settings))


@click.command()
@_kafka
@options.counting
@click.option("--embed/--no-embed", default=True, help="Keep particle embeddings up to date.")
@click.option("--commit-every", metavar="DURATION", default="2s")
@click.option("--retain", metavar="DURATION", help="Remove messages older than this, such as 7d.")
@click.option("--until-end", is_flag=True, help="Stop on catching up with the topic.")
@click.option("--trends", metavar="TOPIC", help="Publish new and rising phrases here.")
@click.option("--trends-every", metavar="DURATION", default="1m")
def ingest(**settings: Any) -> None:
    """Count a topic's messages into a store, exactly once each."""
    _quieten_libraries()
    from setphrase.api import live

    live.ingest(**options.given(**settings))
