"""Writes the same paragraphs in each format that setphrase reads."""

import io
import json
import tarfile
import zipfile
from html import escape

import xlsxwriter

PARAGRAPHS = ["The red tape held us back", "We didn't cut the red tape.", "Nobody likes red tape."]


def tokens(paragraph):
    words = paragraph.replace("n't", " n't").replace(".", " .").split()
    return [
        (w, "." if w == "." else "JJ" if w == "red" else "DT" if len(w) < 4 else "NN")
        for w in words
    ]


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, own in files.items():
            archive.writestr(name, own)
    return content.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:gz") as archive:
        for name, own in files.items():
            (header := tarfile.TarInfo(name)).size = len(own := own.encode())
            archive.addfile(header, io.BytesIO(own))
    return content.getvalue()


def workbook(rows):
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def pdf(pages):
    """Each page is lines: a height, a font size and a text."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        shown = "".join(
            f"BT/F {size} Tf 72 {y} Td<{t.encode('cp1252', 'replace').hex()}>Tj ET\n"
            for y, size, t in lines
        )
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(shown)}>>stream\n{shown}endstream",
        ]
    body = "".join(f"{n} 0 obj\n{own}\nendobj\n" for n, own in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def files_of(paragraphs):
    """By name. Inline markup lies inside "red tape", and other words stand outside the text."""

    def each(template, inline="{}"):
        own = (escape(p, False).replace("tape", inline.format("tape")) for p in paragraphs)
        return "".join(map(template.format, own))

    def tagged(template, around="{}\n"):
        rows = ("".join(template.format(w, t, w.lower()) for w, t in tokens(p)) for p in paragraphs)
        return "".join(map(around.format, rows))

    page = "<html><title>T</title><script>var a</script>" + each("<p>{}</p>", "<em>{}</em>")
    runs = each("<w:p><w:r><w:t>{}</w:t></w:r></w:p>", "</w:t><w:del><w:t>x</w:t></w:del><w:t>{}")
    note = "<text:note><text:note-citation>1</text:note-citation></text:note>{}"
    cues = (f"{n}\n00:00:01,000 --> 00:00:02,000\n- {p}\n\n" for n, p in enumerate(paragraphs, 1))
    cues = "".join(cues).replace("red ", "red\n\n9\n00:00:02,000 --> 00:00:03,000\n<i></i>")
    loose = {f"corpus/{n}.txt": p for n, p in enumerate(paragraphs)}
    lines = [(700 - 30 * (n % 20), 11, p) for n, p in enumerate(paragraphs)]
    cells = each(
        '<table:table-row><table:table-cell office:value-type="string"><text:p>{}</text:p>'
        "</table:table-cell></table:table-row>"
    )
    heading = cells.replace(escape(paragraphs[0], False), "text").partition("</table:table-row>")
    files = {
        "a.html": page,
        "page.txt": page,
        "a.md": "---\ntitle: T\n---\n" + each("{}\n\n", "[*{}*](http://a.b)") + "```\nx\n```",
        "a.rtf": "{\\rtf1{\\fonttbl{\\f0 Arial;}}" + each("{}\\par\n", "{{\\i {}}}") + "}",
        "a.docx": zipped(
            {"[Content_Types].xml": "", "word/document.xml": f"<w:body>{runs}</w:body>"}
        ),
        "a.odt": zipped(
            {
                "mimetype": "application/vnd.oasis.opendocument.text",
                "content.xml": f"<office:text>{each('<text:p>{}</text:p>', note)}</office:text>",
            }
        ),
        "a.epub": zipped(
            {
                "mimetype": "application/epub+zip",
                "META-INF/container.xml": '<c><rootfile full-path="b/a.opf"/></c>',
                "b/a.opf": '<p><item id="a" href="a%201.xhtml"/><itemref idref="a"/></p>',
                "b/a 1.xhtml": page,
            }
        ),
        "a.pdf": pdf([lines[at : at + 20] for at in range(0, len(lines), 20)]),
        "tei.xml": "<TEI><teiHeader><title>T</title></teiHeader>"
        f"<text>{each('<p>{}</p>', '<lb/><hi>{}</hi>')}</text></TEI>",
        "words.xml": "<text>"
        + tagged('<w pos="{1}" lemma="{2}">{0}</w> ', "<s>{}</s>")
        + "</text>",
        "loose.sgml": each("<DOC n=1><DOCNO>A</DOCNO><TEXT>{}</TEXT></DOC>\n"),
        "a.vrt": "<text>\n" + tagged("{}\t{}\t{}\n", "<s>\n{}</s>\n") + "</text>\n",
        "underscores.txt": tagged("{}_{} ", "{}\n\n"),
        "slashes": tagged("{}/{} ", "{}\n\n"),
        "a.mrg": tagged("({1} {0}) ", "( (S (NP (-NONE- *)) (VP (VP {}))))\n"),
        "a.cha": "@Begin\n" + each("*CHI:\t&-um {} \x151_2\x15\n%mor:\tn|x\n", "[!] {}") + "@End\n",
        "a.srt": cues,
        "a.vtt": "WEBVTT\n\nNOTE not said\n\n" + cues.replace(",000", ".000"),
        "a.xlsx": workbook([["Answers"], [], ["id", "Text"], *enumerate(paragraphs)]),
        "a.ods": zipped(
            {
                "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
                "META-INF/manifest.xml": "<m/>",
                "content.xml": f'<t><table:table table:name="a">{heading[0]}{heading[1]}'
                f"{cells}</table:table></t>",
            }
        ),
        "a.json": json.dumps({"n": 3, "data": [{"text": p} for p in paragraphs]}),
        "a.zip": zipped(loose | {"__MACOSX/corpus/._0.txt": "\0"}),
        "a.tar.gz": tarred(loose),
    }
    return {name: own if isinstance(own, bytes) else own.encode() for name, own in files.items()}
