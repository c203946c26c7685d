"""Labelled text for a notebook."""

from dataclasses import dataclass

from setphrase.api.labelling import label
from setphrase.models.identifier.spans import LabelledDocument
from setphrase.report.highlight import LEGEND, STYLE, highlighted


@dataclass(frozen=True, repr=False)
class Display:
    record: LabelledDocument

    def _repr_html_(self) -> str:
        return f"<style>{STYLE}</style>{highlighted(self.record)}{LEGEND}"

    def __repr__(self) -> str:
        return "\n".join(f"{span['phrase']} ({span['kind']})" for span in self.record["spans"])


def display(text: str | LabelledDocument) -> Display:
    """A text or a record, which a notebook shows with its expressions marked."""
    return Display(label(text) if isinstance(text, str) else text)
