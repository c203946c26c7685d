"""HTML, Markdown and EPUB."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from setphrase.core.errors import UnreadableFileError
from setphrase.corpus.documents import Record
from setphrase.corpus.reading.archives import open_package
from setphrase.corpus.reading.decoding import UNDECODED_REASON, Held, has_undecoded_bytes, read_text
from setphrase.corpus.reading.flow import Flow, Vocabulary
from setphrase.corpus.reading.office import elements_of, properties
from setphrase.corpus.reading.options import ReadOptions
from setphrase.corpus.reading.running_text import described
from setphrase.corpus.reading.sources import Source
from setphrase.corpus.reading.xml_events import BLOCK

_HTML = Vocabulary(
    blocks="address article aside blockquote body button caption center dd details div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol "
    "option p section summary table td th tr ul",
    skipped="iframe math noembed noframes noscript object rp rt script select style svg template",
    lines="br",
    spaces="img input",
    preformatted="pre textarea",
)
_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:[\w \t#-].*\n){1,200}?)(?:---|\.\.\.)[ \t]*\n")
# XHTML may write these so, and HTML would then take the rest of the page for their content.
_EMPTY = re.compile(r"<(?:script|style|title|textarea|iframe)\b[^<>]*?/>")


def _parse(markup: str, flow: Flow) -> None:
    if has_undecoded_bytes(markup):
        raise UnreadableFileError(UNDECODED_REASON)
    parser = etree.HTMLParser(target=flow, no_network=True, huge_tree=True)
    markup = _EMPTY.sub("", markup) + " "
    for start in range(0, len(markup), BLOCK):
        parser.feed(markup[start : start + BLOCK])
    parser.close()


def read_html(source: Source, options: ReadOptions) -> Iterator[Record]:
    _parse(read_text(source.file, options.encoding), flow := Flow(_HTML))
    yield described(source, options, flow.text.take(), flow.fields)


def read_markdown(source: Source, options: ReadOptions) -> Iterator[Record]:
    from markdown_it import MarkdownIt

    text, fields = re.sub(r"\r\n?", "\n", read_text(source.file, options.encoding)), {}
    if front := _FRONT_MATTER.match(text):
        pairs = re.findall(r"^([\w-]+):(.*)", front[1], re.MULTILINE)
        fields = {name: value.strip(" \t\"'") for name, value in pairs}
        text = text[front.end() :] if fields else text
    # An indented paragraph is more often prose than code.
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable("code")
    flow = Flow(_HTML._replace(skipped=f"{_HTML.skipped} pre", preformatted=""))
    _parse(parser.render(re.sub(r"\[\^[\w-]{1,40}\]:?", "", text)), flow)
    yield described(source, options, flow.text.take(), fields)


def read_epub(source: Source, options: ReadOptions) -> Iterator[Record]:
    flow = Flow(_HTML._replace(skipped=f"{_HTML.skipped} nav"))
    with open_package(source) as book:
        if "META-INF/rights.xml" in book.namelist() or "META-INF/sinf.xml" in book.namelist():
            raise UnreadableFileError("is locked against copying")
        [root, *_] = elements_of(book, "META-INF/container.xml", "rootfile")
        index = root["full-path"]
        items = {item["id"]: item for item in elements_of(book, index, "item")}
        for name in dict.fromkeys(own["idref"] for own in elements_of(book, index, "itemref")):
            path = posixpath.join(posixpath.dirname(index), unquote(items[name]["href"]))
            if "html" in items[name].get("media-type", "html"):
                _parse(read_text(Held("", book.read(posixpath.normpath(path))), None), flow)
        yield described(source, options, flow.text.take(), properties(book, index))
