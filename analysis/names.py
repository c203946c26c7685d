"""Short names for documents, which give away nothing of the folders that they were read from."""

from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from setphrase.analysis.memory import remembered
from setphrase.corpus.store.snapshot import Snapshot

# It begins as only a path does, or it ends in a file's name.
_PATH = (
    r"^(?:[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]|(?:s3|gs|hdfs|file)://"
    r"|[^:]*/[^/:]*\.[a-z]\w*(?::\d+)?$)"
)


def ids_of(snapshot: Snapshot) -> pa.StringArray:
    names = [segment.name for segment in snapshot.manifest.segments]
    return remembered(
        snapshot, "ids", lambda: snapshot.read("documents", names, ["id"])[0].combine_chunks()
    )


def short_names(ids: pa.StringArray) -> pa.StringArray:
    """Paths lose as many of their folders as they can without two becoming the same."""
    is_path = pc.match_substring_regex(ids, _PATH).fill_null(False)
    # The lines of one file are shortened together.
    files = pc.utf8_rtrim(paths := ids.filter(is_path), "0123456789").dictionary_encode()
    for depth in count():
        kept = rf"(?s)^.*[/\\]((?:[^/\\]*[/\\]){{{depth}}}[^/\\]*)$"
        short = pc.replace_substring_regex(files.dictionary, kept, r"\1")
        if len(short.unique()) == len(short):
            break
    cuts = pc.subtract(pc.utf8_length(files.dictionary), pc.utf8_length(short)).take(files.indices)
    for cut in cuts.unique().to_pylist():
        paths = pc.if_else(pc.equal(cuts, cut), pc.utf8_slice_codeunits(paths, cut), paths)
    names = pc.replace_with_mask(ids, is_path, paths)
    return pc.coalesce(names, pa.array(np.arange(1, len(ids) + 1)).cast(pa.string()))


def names_of(snapshot: Snapshot) -> pa.StringArray:
    """Of every document. One without an id goes by its number."""
    return remembered(snapshot, "names", lambda: short_names(ids_of(snapshot)))
