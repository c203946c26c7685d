"""Runs a network over sentences, in batches of one length so that nothing is padded."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from setphrase.core.arrays import Bools, Floats, Ints
from setphrase.corpus.kinds import TRAINED_KINDS
from setphrase.corpus.matching.matcher import Candidates
from setphrase.corpus.tokens.batch import Tokens
from setphrase.corpus.tokens.flags import WORD
from setphrase.models.identifier.decoder import Found, decode
from setphrase.models.identifier.features import Features
from setphrase.models.identifier.phrasicon import Phrasicon
from setphrase.models.identifier.scorer_inputs import scorer_inputs
from setphrase.models.identifier.selection import select
from setphrase.models.identifier.tags import TAGS

# The graphs cost the square of a sentence's length, so longer ones are labelled in parts.
MAX_SENTENCE_TOKENS = 150
_BATCH_TOKENS = 1024
# Training shows the scorer few literal uses, so its odds are scaled. Chosen on MAGPIE's dev set.
_ODDS = 0.37
# Of a token's state for the candidate scorer: its own, then its sentence's.
TOKEN_DIMENSIONS, STATE_DIMENSIONS = 48, 80

# An ONNX session or a torch module: from named inputs to its outputs.
Network = Callable[[Mapping[str, Any]], Sequence[Any]]


class Outputs(NamedTuple):
    """A row for each token. A network without a parser or a phrasicon leaves the last three 0."""

    tag_scores: Floats
    kind_scores: Floats
    pos: Ints
    # A place in the sentence.
    heads: Ints
    relations: Ints
    # With a last row of zeros, which stands for no token.
    states: Floats


class Inputs(NamedTuple):
    features: Features
    sentence_offsets: Ints
    candidates: Candidates | None
    is_variable: Bools


def cut_long_sentences(tokens: Tokens) -> Tokens:
    """Cut after the last punctuation mark that fits, if there is one in the second half."""
    offsets, cuts = tokens.sentence_offsets, []
    for sentence in np.flatnonzero(np.diff(offsets) > MAX_SENTENCE_TOKENS):
        start, end = offsets[sentence : sentence + 2]
        while end - start > MAX_SENTENCE_TOKENS:
            half, limit = start + MAX_SENTENCE_TOKENS // 2, start + MAX_SENTENCE_TOKENS
            marks = np.flatnonzero(tokens.flags[tokens.form_ids[half:limit]] & WORD == 0)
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
        np.zeros(size, np.uint8),
        np.zeros(size, np.int8),
        np.zeros((size + 1, STATE_DIMENSIONS), np.float32),
    )
    for batch in equal_length_batches(
        sentence_offsets[:-1], np.diff(sentence_offsets), _BATCH_TOKENS
    ):
        results = list(network(features.at(batch)._asdict()))
        if len(results) > 3:
            results[3] = results[3].argmax(axis=2)
        for output, values in zip(outputs, results, strict=False):
            output[batch] = values
    return outputs


def candidate_scores(
    scorer: Network, phrasicon: Phrasicon, inputs: Inputs, outputs: Outputs
) -> Floats:
    """The probability that each candidate is a use of its entry."""
    features, offsets, candidates, _ = inputs
    if candidates is None or not len(candidates.entries):
        return np.empty(0, np.float32)
    own = scorer_inputs(candidates, phrasicon.facts, outputs.heads, features.associations, offsets)
    scores: Floats = scorer({"states": outputs.states, **own._asdict()})[0]
    scores = _ODDS * scores / (_ODDS * scores + 1 - scores)
    # A sentence that is only a written entry and a mark gives no context, so its prior stands.
    ends = np.searchsorted(offsets, candidates.starts, "right")
    sizes = np.bitwise_count(candidates.member_bits)
    is_alone = (sizes > 2) & (sizes + 1 >= offsets[ends] - offsets[ends - 1])
    is_alone &= (offsets[ends - 1] == candidates.starts) & (candidates.variations == 0)
    is_alone &= phrasicon.is_written[candidates.entries]
    return np.maximum(scores, is_alone * phrasicon.priors[candidates.entries])


def find_expressions(
    scorer: Network | None,
    phrasicon: Phrasicon | None,
    inputs: Inputs,
    outputs: Outputs,
    least: float,
) -> Found:
    found = decode(outputs.tag_scores, outputs.kind_scores, inputs.sentence_offsets, least)
    if not (scorer and phrasicon and inputs.candidates):
        return found
    scores = candidate_scores(scorer, phrasicon, inputs, outputs)
    kinds = phrasicon.kinds[inputs.candidates.entries]
    return select(found, inputs.candidates, kinds, scores, inputs.is_variable, least)


def onnx_network(content: bytes) -> Network:
    """On one thread: callers that want more cores run several batches at once."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # A memory plan is kept for each shape, and every batch has another.
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    names = [entry.name for entry in session.get_inputs()]
    return lambda inputs: session.run(None, {name: inputs[name] for name in names})
