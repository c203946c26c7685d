"""The obvious alternative to `setphrase stream`: batched spaCy and a PhraseMatcher in an agent."""

import argparse
import asyncio
import json

import faust
import spacy
from spacy.matcher import PhraseMatcher

PHRASES = ["of course", "interest rate", "give up", "take into account", "as well as", "rule out"]


async def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("--broker", "--topic", "--output"):
        parser.add_argument(name)
    arguments = parser.parse_args()
    pipeline = spacy.load("en_core_web_sm", exclude=["ner"])
    matcher = PhraseMatcher(pipeline.vocab, attr="LEMMA")
    matcher.add("phrase", list(pipeline.pipe(PHRASES)))

    class App(faust.App):
        class BootStrategy(faust.App.BootStrategy):
            enable_web = False

    settings = {"topic_allow_declare": False, "topic_disable_leader": True}
    app = App(
        arguments.topic,
        broker=arguments.broker,
        value_serializer="raw",
        stream_buffer_maxsize=200_000,
        **settings,
    )
    output = app.topic(arguments.output)

    @app.agent(app.topic(arguments.topic))
    async def label(stream):
        async for batch in stream.take(256, within=0.05):
            for doc in pipeline.pipe(value.decode() for value in batch):
                spans = [[span.start_char, span.end_char] for span in matcher(doc, as_spans=True)]
                await output.send(value=json.dumps({"text": doc.text, "spans": spans}).encode())

    await app.start()
    await app.wait_until_stopped()


if __name__ == "__main__":
    asyncio.run(main())
