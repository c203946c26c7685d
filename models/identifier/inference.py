"""Runs a network over sentences, in batches of one length so that nothing is padded."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Floats, Ints
from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.morphology import Lemmas
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.traits import WORD
from setphrase.models.identifier.features import Features
from setphrase.models.identifier.lexicon import Lexicon
from setphrase.models.identifier.tags import TAGS

# The graphs cost the square of a sentence's length, so longer ones are labelled in parts.
MAX_SENTENCE_TOKENS = 150
_BATCH_TOKENS = 1024

# From features of shape (batch, length, ...) to tag scores, kind scores and parts of speech.
Network = Callable[[Features], Sequence[Any]]


class Outputs(NamedTuple):
    tag_scores: Floats
    kind_scores: Floats
    pos: Ints


def stem_ids_of(tokens: Tokens, lexicon: Lexicon, lemmas: Lemmas) -> Ints:
    return lexicon.number(lemmas.stems(tokens.folded))[tokens.form_ids]


def lexicon_features(tokens: Tokens, lexicon: Lexicon, lemmas: Lemmas) -> Floats:
    return lexicon.features(stem_ids_of(tokens, lexicon, lemmas), tokens.sentence_offsets)


def cut_long_sentences(tokens: Tokens) -> Tokens:
    """Cut after the last punctuation mark that fits, if there is one in the second half."""
    offsets, cuts = tokens.sentence_offsets, []
    for sentence in np.flatnonzero(np.diff(offsets) > MAX_SENTENCE_TOKENS):
        start, end = offsets[sentence : sentence + 2]
        while end - start > MAX_SENTENCE_TOKENS:
            half, limit = start + MAX_SENTENCE_TOKENS // 2, start + MAX_SENTENCE_TOKENS
            marks = np.flatnonzero(tokens.traits[tokens.form_ids[half:limit]] & WORD == 0)
            start = half + marks[-1] + 1 if len(marks) else limit
            cuts.append(start)
    if not cuts:
        return tokens
    finer = np.union1d(offsets, cuts)
    documents = np.searchsorted(finer, offsets[tokens.document_offsets])
    return replace(tokens, sentence_offsets=finer, document_offsets=documents)


def equal_length_batches(starts: Ints, lengths: Ints, size: int) -> Iterator[Ints]:
    """Token numbers of shape (batch, length), about `size` of them, in the order given."""
    order = np.argsort(lengths, kind="stable")
    for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
        if len(group):
            length = lengths[group[0]]
            batches = min(len(group), -(-len(group) * length // size))
            for batch in np.array_split(starts[group], batches):
                yield batch[:, None] + np.arange(length)


def run_network(network: Network, features: Features, sentence_offsets: Ints) -> Outputs:
    size = len(features.words)
    outputs = Outputs(
        np.empty((size, len(TAGS)), np.float32),
        np.empty((size, len(TRAINED_KINDS)), np.float32),
        np.empty(size, np.int8),
    )
    for batch in equal_length_batches(
        sentence_offsets[:-1], np.diff(sentence_offsets), _BATCH_TOKENS
    ):
        for output, values in zip(outputs, network(features.at(batch)), strict=True):
            output[batch] = values
    return outputs


def onnx_network(content: bytes) -> Network:
    """On one thread: callers that want more cores run several batches at once."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # A memory plan is kept for each shape, and every batch has another.
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    names = [entry.name for entry in session.get_inputs()]
    return lambda features: session.run(None, {name: getattr(features, name) for name in names})
