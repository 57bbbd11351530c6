"""A report's labels in the columns and values of the CheXpert labeler."""

from collections.abc import Mapping
from typing import Any

from spacy_clinnlp.tables.records import Row

_DEVICES = "Support Devices"
OBSERVATIONS = {
    "Enlarged Cardiomediastinum": ("enlarged_cardiomediastinum",),
    "Cardiomegaly": ("cardiomegaly",),
    "Lung Lesion": ("lung_nodule", "lung_mass"),
    "Lung Opacity": ("opacity",),
    "Edema": ("edema",),
    "Consolidation": ("consolidation",),
    "Pneumonia": ("pneumonia",),
    "Atelectasis": ("atelectasis",),
    "Pneumothorax": ("pneumothorax",),
    "Pleural Effusion": ("pleural_effusion",),
    "Pleural Other": ("pleural_thickening", "pleural_plaque"),
    "Fracture": ("fracture",),
    _DEVICES: ("support_device",),
}
COLUMNS: dict[str, type] = {"Reports": str, "No Finding": float, **dict.fromkeys(OBSERVATIONS, float)}

# In order of precedence, for an observation that several labels make up.
_VALUES = {"present": 1.0, "uncertain": -1.0, "absent": 0.0}


def row_of(results: Mapping[str, Any]) -> Row:
    """The row for a Doc's `attrs.results`."""
    labels = results.get("labels") or {}
    row: Row = {}
    for observation, names in OBSERVATIONS.items():
        statuses = [labels[name] for name in names if name in labels]
        if statuses:
            row[observation] = next(value for status, value in _VALUES.items() if status in statuses)
    has_finding = any(value for observation, value in row.items() if observation != _DEVICES)
    if not has_finding and _is_normal_but_for_devices(results):
        row["No Finding"] = 1.0
    row["Reports"] = results["redacted"]
    return row


def _is_normal_but_for_devices(results: Mapping[str, Any]) -> bool:
    verdict = results.get("is_abnormal")
    if not verdict:
        return verdict is not None
    evidence = results["evidence"]
    devices = {(start, end) for _, start, end, *_ in evidence.get("support_device", ())}
    reasons = {(start, end) for _, start, end, *_ in evidence.get("abnormal", ())}
    return bool(reasons) and reasons <= devices
