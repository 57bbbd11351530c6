"""A report's labels in the columns and values of the CheXpert labeler."""

from spacy_clinnlp.analysis import Analysis, Mention
from spacy_clinnlp.tables.records import Row
from spacy_clinnlp.text.conclusion import ABNORMAL, Ground, grounds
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
    _DEVICES: ("support_device", "prosthetic_valve", "orthopedic_hardware", "embolization_material"),
}
# That labeler reads only chest X-rays, so a mass or a scar is the lung's unless it has another site.
UNPLACED = {
    "Lung Lesion": ("cavitation", "mass", "neoplasm", "nodule"),
    "Lung Opacity": ("scarring",),
    "Pneumonia": ("infection",),
    "Atelectasis": ("collapse",),
}
_MAY_BE_LUNG = (None, "hilum", "lung")
COLUMNS: dict[str, type] = {"Reports": str, "No Finding": float, **dict.fromkeys(OBSERVATIONS, float)}

# Where several labels make up an observation, the first of these counts.
_VALUES = {"present": 1.0, "uncertain": -1.0, "absent": 0.0}


def row_of(text: ShownText) -> Row:
    found = grounds(text.analysis)
    row: Row = {}
    for observation, labels in OBSERVATIONS.items():
        statuses = {ground.status for label in labels for ground in found.get(label, ())}
        statuses.update(
            status
            for label in UNPLACED.get(observation, ())
            for status, source in found.get(label, ())
            if isinstance(source, Mention) and source.organ in _MAY_BE_LUNG
        )
        if statuses:
            row[observation] = next(value for status, value in _VALUES.items() if status in statuses)
    has_finding = any(value for observation, value in row.items() if observation != _DEVICES)
    if not has_finding and _is_normal_but_for_devices(text.analysis, found):
        row["No Finding"] = 1.0
    row["Reports"] = text.whole
    return row


def _is_normal_but_for_devices(analysis: Analysis, found: dict[str, list[Ground]]) -> bool:
    if not analysis.is_abnormal:
        return analysis.is_abnormal is not None
    devices = {id(ground.source) for label in OBSERVATIONS[_DEVICES] for ground in found.get(label, ())}
    return all(id(ground.source) in devices for ground in found.get(ABNORMAL, ()))
