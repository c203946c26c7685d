import subprocess
import sys

import spacy
from files import ROOT
from spacy import displacy

TEXTS = [
    "She took it into account.",
    "",
    *(p.read_text() for p in ROOT.glob("examples/academic/*")),
]


def described(doc):
    return [
        {
            "start": span.start_char,
            "end": span.end_char,
            "parts": [list(part) for part in span._.parts],
            "phrase": span._.phrase,
            "kind": span.label_,
            "score": span._.score,
            "source": "model",
            "function": span._.function,
        }
        for span in doc.spans["setphrase"]
    ]


def test_it_gives_the_labellers_spans_and_survives_saving(labeller, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("setphrase")
    expected = [labeller.label(text)["spans"] for text in TEXTS]
    assert [described(nlp(text)) for text in TEXTS] == expected
    nlp.to_disk(tmp_path)
    assert list(map(described, spacy.load(tmp_path).pipe(TEXTS))) == expected
    page = displacy.render(nlp(TEXTS[0]), "span", options={"spans_key": "setphrase"})
    assert "verbal-idiom" in page


def test_its_entry_point_serves_several_processes():
    program = (
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('setphrase')\n"
        "docs = nlp.pipe(['They gave up.'] * 4, n_process=2, batch_size=1)\n"
        "print({span._.phrase for doc in docs for span in doc.spans['setphrase']})"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "{'give up'}\n", result.stderr


def test_unbroken_expressions_merge_into_tokens():
    nlp = spacy.blank("en")
    nlp.add_pipe("setphrase", config={"merge": ["compound", "phrasal-verb"]})
    doc = nlp("Of course the red tape held us back.")
    assert [token.text for token in doc][:5] == ["Of", "course", "the", "red tape", "held"]
    assert "red tape" in [span.text for span in doc.spans["setphrase"]]
