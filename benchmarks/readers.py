"""Times each format's reader at two sizes, beside its library alone: readers.py CORPORA"""

import io
import json
import re
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path
from xml.parsers import expat

import lxml.html
import pypdfium2
from markdown_it import MarkdownIt
from python_calamine import CalamineWorkbook
from striprtf.striprtf import rtf_to_text

from setphrase.corpus.reading.formats import read_source
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.sources import find_sources

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from documents import files_of


def members(content: bytes) -> list[bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return [archive.read(name) for name in archive.namelist()]


def xml(content: bytes) -> None:
    (parser := expat.ParserCreate()).CharacterDataHandler = len
    parser.Parse(content, True)


def tar(content: bytes) -> list[bytes]:
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        return [archive.extractfile(member).read() for member in archive]


def sheet(content: bytes) -> list:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


LIBRARIES = {
    "lxml": (lambda c: lxml.html.fromstring(c).text_content(), "a.html"),
    "zipfile, lxml": (lambda c: lxml.html.fromstring(members(c)[-1]).text_content(), "a.epub"),
    "markdown-it": (lambda c: MarkdownIt().render(c.decode()), "a.md"),
    "striprtf": (lambda c: rtf_to_text(c.decode()), "a.rtf"),
    "zipfile, Expat": (lambda c: xml(members(c)[-1]), "a.docx a.odt"),
    "PDFium": (
        lambda c: [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(c)],
        "a.pdf",
    ),
    "Expat": (xml, "tei.xml words.xml"),
    "Calamine": (sheet, "a.xlsx a.ods"),
    "json": (json.loads, "a.json"),
    "zipfile": (members, "a.zip"),
    "tarfile": (tar, "a.tar.gz"),
    "str.split": (lambda c: c.decode().split(), "a.vrt underscores.txt a.cha a.srt"),
}


def seconds(work, *arguments) -> str:
    start = time.perf_counter()
    work(*arguments)
    return f"{time.perf_counter() - start:.2f}"


def read(path: Path) -> None:
    with find_sources([path]) as [source]:
        assert all(hasattr(record, "text") for record in read_source(source, ReadOptions())), path


def main(corpora: str) -> None:
    text = " ".join(path.read_text() for path in sorted(Path(corpora).glob("gutenberg/austen-*")))
    words = re.sub(r"[^A-Za-z.,]+", " ", text).split() * 3
    sizes = [
        files_of([" ".join(words[at : at + 12]).capitalize() for at in range(0, size, 12)])
        for size in (10**3, 10**5, 10**6)
    ]
    print("| file | 100,000 words | a million | library | alone |\n" + "| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for library, (alone, names) in LIBRARIES.items():
            for name in names.split():
                times = []
                for files in sizes:
                    (path := Path(folder) / name).write_bytes(files[name])
                    times.append(seconds(read, path))
                cells = name, *times[1:], library, seconds(alone, sizes[-1][name])
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
