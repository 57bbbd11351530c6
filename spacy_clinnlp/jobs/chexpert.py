"""A report's labels in the columns and values of the CheXpert labeler."""

from spacy_clinnlp.analysis import Analysis
from spacy_clinnlp.tables.records import Row
from spacy_clinnlp.text.conclusion import ABNORMAL, grounds
from spacy_clinnlp.text.shown import ShownText

_DEVICES = "Support Devices"
# That labeler's columns are wider than their names: heart failure is its Edema, and a scar its Lung Opacity.
OBSERVATIONS = {
    "Enlarged Cardiomediastinum": ("enlarged_cardiomediastinum",),
    "Cardiomegaly": ("cardiomegaly",),
    "Lung Lesion": (
        "lung_nodule",
        "lung_mass",
        "lung_tumor",
        "lung_metastasis",
        "nodular_opacity",
        "mediastinal_mass",
    ),
    "Lung Opacity": ("opacity", "lung_scarring", "bronchial_wall_thickening", "interstitial_lung_disease"),
    "Edema": ("edema", "heart_failure", "vascular_congestion"),
    "Consolidation": ("consolidation",),
    "Pneumonia": ("pneumonia", "lung_infection"),
    "Atelectasis": ("atelectasis",),
    "Pneumothorax": ("pneumothorax",),
    "Pleural Effusion": ("pleural_effusion",),
    "Pleural Other": ("pleural_thickening", "pleural_plaque", "pleural_scarring", "fibrosis"),
    "Fracture": ("fracture",),
    _DEVICES: ("support_device", "prosthetic_valve", "orthopedic_hardware"),
}
COLUMNS: dict[str, type] = {"Reports": str, "No Finding": float, **dict.fromkeys(OBSERVATIONS, float)}

_OBSERVATION_OF = {label: observation for observation, labels in OBSERVATIONS.items() for label in labels}
_VALUES = {"present": 1.0, "uncertain": -1.0, "absent": 0.0}


def row_of(text: ShownText) -> Row:
    row: Row = {}
    for label, status in (text.analysis.labels or {}).items():
        observation = _OBSERVATION_OF.get(label)
        # Where several labels make up an observation, present goes before uncertain, and that before absent.
        if observation and (status == "present" or not row.get(observation)):
            row[observation] = _VALUES[status]
    has_finding = any(value for observation, value in row.items() if observation != _DEVICES)
    if not has_finding and _is_normal_but_for_devices(text.analysis):
        row["No Finding"] = 1.0
    row["Reports"] = text.whole
    return row


def _is_normal_but_for_devices(analysis: Analysis) -> bool:
    if not analysis.is_abnormal:
        return analysis.is_abnormal is not None
    found = grounds(analysis)
    devices = {id(ground.source) for label in OBSERVATIONS[_DEVICES] for ground in found.get(label, ())}
    return all(id(ground.source) in devices for ground in found[ABNORMAL])
