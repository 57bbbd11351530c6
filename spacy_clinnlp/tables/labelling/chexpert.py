"""A report's labels in the columns and values of the CheXpert labeler."""

from spacy.tokens import Doc

from spacy_clinnlp import attrs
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

_OBSERVATION_OF = {label: observation for observation, labels in OBSERVATIONS.items() for label in labels}
_VALUES = {"present": 1.0, "uncertain": -1.0, "absent": 0.0}


def row_of(doc: Doc) -> Row:
    row: Row = {}
    for label, status in (attrs.result(doc, "labels") or {}).items():
        observation = _OBSERVATION_OF.get(label)
        # Where several labels make up an observation, present goes before uncertain, and that before absent.
        if observation and (status == "present" or not row.get(observation)):
            row[observation] = _VALUES[status]
    has_finding = any(value for observation, value in row.items() if observation != _DEVICES)
    if not has_finding and _is_normal_but_for_devices(doc):
        row["No Finding"] = 1.0
    row["Reports"] = attrs.result(doc, "redacted")
    return row


def _is_normal_but_for_devices(doc: Doc) -> bool:
    verdict = attrs.result(doc, "is_abnormal")
    if not verdict:
        return verdict is not None
    if "support_device" not in attrs.result(doc, "labels"):
        return False
    evidence = doc._.evidence
    devices = {(each.start, each.end) for each in evidence.get("support_device", ())}
    reasons = {(each.start, each.end) for each in evidence.get("abnormal", ())}
    return bool(reasons) and reasons <= devices
