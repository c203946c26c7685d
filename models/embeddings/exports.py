"""Vectors as word2vec text, Parquet or GEXF."""

import re
from typing import IO
from xml.etree.ElementTree import Element, ElementTree, SubElement

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from setphrase.models.embeddings.space import Space

_GEXF = "http://www.gexf.net/1.2draft"
_ATTRIBUTES = {"kind": "string", "count": "long", "mass": "double"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_word2vec(space: Space, stream: IO[bytes]) -> None:
    """If a phrase's name with underscores is also a word, the commoner has it."""
    lines: dict[str, str] = {}
    vectors = pc.binary_join(space.table()["vector"].cast(pa.list_(pa.string())), " ")
    for phrase, numbers in zip(space.phrases.to_pylist(), vectors.to_pylist(), strict=True):
        lines.setdefault("_".join(phrase.split()), numbers)
    stream.write(f"{len(lines)} {space.vectors.shape[1]}\n".encode())
    stream.writelines(f"{name} {numbers}\n".encode() for name, numbers in lines.items())


def write_parquet(space: Space, stream: IO[bytes]) -> None:
    pq.write_table(space.table(), stream)


def write_gexf(space: Space, stream: IO[bytes]) -> None:
    """Version 1.2. Written here because NetworkX's output is not valid against the schema."""
    root = Element("gexf", {"xmlns": _GEXF, "xmlns:viz": f"{_GEXF}/viz", "version": "1.2"})
    graph = SubElement(root, "graph", defaultedgetype="directed")
    attributes = SubElement(graph, "attributes", {"class": "node"})
    for name, type_name in _ATTRIBUTES.items():
        SubElement(attributes, "attribute", id=name, title=name, type=type_name)
    nodes, edges = SubElement(graph, "nodes"), SubElement(graph, "edges")
    for number, row in enumerate(space.table().to_pylist()):
        node = SubElement(nodes, "node", id=str(number), label=_NOT_XML.sub("", row["phrase"]))
        values = SubElement(node, "attvalues")
        for name in _ATTRIBUTES:
            SubElement(values, "attvalue", {"for": name, "value": str(row[name])})
        x, y = map(str, row["vector"])
        SubElement(node, "viz:position", x=x, y=y, z="0")
        SubElement(node, "viz:size", value=str(row["mass"] ** 0.5))
    links = zip(*(map(str, column.tolist()) for column in space.links), strict=True)
    for number, (source, target, weight) in enumerate(links):
        SubElement(edges, "edge", id=str(number), source=source, target=target, weight=weight)
    ElementTree(root).write(stream, "utf-8", xml_declaration=True)


WRITERS = {".txt": write_word2vec, ".parquet": write_parquet, ".gexf": write_gexf}
