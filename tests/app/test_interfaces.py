import spacy
from files import ROOT, json_lines, run

import setphrase


def test_every_interface_gives_the_same_spans(tmp_path, labeller):
    paths = sorted((ROOT / "examples").glob("*/*"))
    texts = [path.read_text() for path in paths]
    fields = ("start", "end", "phrase", "kind", "score")

    def flat(documents):
        return [tuple(span[field] for field in fields) for spans in documents for span in spans]

    expected = flat(labeller.label(text)["spans"] for text in texts)
    assert len(expected) > 100
    assert flat(record["spans"] for record in json_lines(run("label", *paths).stdout)) == expected
    setphrase.scan(paths, tmp_path)
    assert flat([setphrase.Store(tmp_path).spans().to_pylist()]) == expected
    nlp = spacy.blank("en")
    nlp.add_pipe("setphrase")
    assert expected == [
        (span.start_char, span.end_char, span._.phrase, span.label_, span._.score)
        for doc in nlp.pipe(texts)
        for span in doc.spans["setphrase"]
    ]
