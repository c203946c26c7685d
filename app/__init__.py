"""Finds formulaic language in corpora and text.

Names are imported when first used, so that a program pays only for what it calls.
"""

import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from setphrase.api.checking import check
    from setphrase.api.display import display
    from setphrase.api.labelling import evaluate, label
    from setphrase.api.refreshing import refresh, rollback, versions
    from setphrase.api.scanning import remove, repair, scan
    from setphrase.api.store import Store
    from setphrase.api.training import train
    from setphrase.core.errors import SetphraseError
    from setphrase.explorer.launch import explore
    from setphrase.pipeline.labeller import Labeller
    from setphrase.pipeline.scan import ScanSummary

# ONNX Runtime reports to its maker unless this is set before it is imported. Workers inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
if "onnxruntime" in sys.modules:
    sys.modules["onnxruntime"].disable_telemetry_events()

__all__ = [
    "Labeller",
    "ScanSummary",
    "SetphraseError",
    "Store",
    "check",
    "display",
    "evaluate",
    "explore",
    "label",
    "refresh",
    "remove",
    "repair",
    "rollback",
    "scan",
    "train",
    "versions",
]
_MODULES = {
    "Labeller": "pipeline.labeller",
    "ScanSummary": "pipeline.scan",
    "SetphraseError": "core.errors",
    "Store": "api.store",
    "check": "api.checking",
    "display": "api.display",
    "evaluate": "api.labelling",
    "explore": "explorer.launch",
    "label": "api.labelling",
    "refresh": "api.refreshing",
    "rollback": "api.refreshing",
    "versions": "api.refreshing",
    "scan": "api.scanning",
    "remove": "api.scanning",
    "repair": "api.scanning",
    "train": "api.training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'setphrase' has no attribute {name!r}")
    return getattr(import_module(f"setphrase.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
