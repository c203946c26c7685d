"""Finds formulaic language in corpora and text.

Names are imported when first used, so that a program pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from setphrase.api.display import display
    from setphrase.api.labelling import evaluate, label
    from setphrase.api.refreshing import refresh, rollback, versions
    from setphrase.api.scanning import ScanSummary, scan
    from setphrase.api.store import Store
    from setphrase.api.training import train
    from setphrase.corpus.errors import SetphraseError
    from setphrase.models.identifier.labeller import Labeller

__all__ = [
    "Labeller",
    "ScanSummary",
    "SetphraseError",
    "Store",
    "display",
    "evaluate",
    "label",
    "refresh",
    "rollback",
    "scan",
    "train",
    "versions",
]
_MODULES = {
    "Labeller": "models.identifier.labeller",
    "ScanSummary": "api.scanning",
    "SetphraseError": "corpus.errors",
    "Store": "api.store",
    "display": "api.display",
    "evaluate": "api.labelling",
    "label": "api.labelling",
    "refresh": "api.refreshing",
    "rollback": "api.refreshing",
    "versions": "api.refreshing",
    "scan": "api.scanning",
    "train": "api.training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'setphrase' has no attribute {name!r}")
    return getattr(import_module(f"setphrase.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
