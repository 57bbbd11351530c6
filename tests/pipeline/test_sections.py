import pytest


def sections_of(doc):
    headings = {span.start_char: span.text for span in doc.spans["headings"]}
    firsts = [min(start for start in headings if start >= span.start_char) for span in doc.spans["sections"]]
    return [
        f"{headings[start]}={span.label_}" for start, span in zip(firsts, doc.spans["sections"], strict=True)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "FINDINGS\nClear lungs.\n\nIMPRESSION\nNormal chest.",
            ["FINDINGS=findings", "IMPRESSION=impression"],
        ),
        (
            "FINDINGS:\nClear lungs.\n\nSCHEDULING REMARKS:\nPatient arrived late.\n\nIMPRESSION:\nNormal.",
            ["FINDINGS=findings", "SCHEDULING REMARKS=other", "IMPRESSION=impression"],
        ),
        (
            "FINDINGS:\nPleura: Small effusion.\nIMPRESSION: Effusion.",
            ["FINDINGS=findings", "IMPRESSION=impression"],
        ),
        (
            "History of Present Illness:\nNo relevant family history\nCough for two days.\n"
            "Past Medical History:\nEczema.",
            [
                "History of Present Illness=history_of_present_illness",
                "Past Medical History=past_medical_history",
            ],
        ),
        ("INDICATON: Pneumonia?\nIMPRESION: Clear lungs.", ["INDICATON=indication", "IMPRESION=impression"]),
        ("Findings  Clear lungs.\nImpression\tNormal.", ["Findings=findings", "Impression=impression"]),
        ("TECHNIQUE AND FINDINGS: Two views show a left effusion.", ["TECHNIQUE AND FINDINGS=findings"]),
        ("findings: clear lungs impression: normal", ["findings=findings", "impression=impression"]),
        ("**Findings:** Clear.\n## Impression\nNormal.", ["Findings=findings", "Impression=impression"]),
        ("FINDINGS - Clear.\nIMPRESSION No acute disease.", ["FINDINGS=findings", "IMPRESSION=impression"]),
        ("FINDINGS:\nPNEUMOTHORAX: NONE\nLUNGS AND AIRWAYS: CLEAR", ["FINDINGS=findings"]),
        ("FINDINGS:\nNO ACUTE DISEASE\nNormal heart.", ["FINDINGS=findings"]),
        ("COMPARISON: None.\nLungs: Effusion.", ["COMPARISON=comparison", "Lungs=other"]),
        (
            "HPI: Cough.\n\nBIRTH HISTORY\n\nBorn at term.",
            ["HPI=history_of_present_illness", "BIRTH HISTORY=other"],
        ),
        ("HPI: Cough.\nEXAM: Wheeze.", ["HPI=history_of_present_illness", "EXAM=physical_exam"]),
        (
            "Impression: Normal.\nAddendum 1: Small nodule.\nElectronically signed by A. Reader",
            ["Impression=impression", "Addendum 1=addendum", "Electronically signed by=signature"],
        ),
        ("The findings are stable. Comparison is made with the prior film.", []),
        ("Infection: none. Compression: mild.", []),
        ("HPI: Cough.\nPE: Wheeze.\nA. Rest.", ["HPI=history_of_present_illness", "PE=physical_exam"]),
        ("FINDINGS:\nPE: None.", ["FINDINGS=findings"]),
        ("PMH:\nHTN\nGERD\nStroke", ["PMH=past_medical_history"]),
    ],
)
def test_sections(nlp, text, expected):
    assert sections_of(nlp(text)) == expected


def test_subheadings_and_the_category_of_a_span(nlp):
    doc = nlp("Edema on admission.\nFINDINGS:\nLungs: Edema.\nIMPRESSION: Edema.")
    assert [span.text for span in doc.spans["headings"]] == ["FINDINGS", "Lungs", "IMPRESSION"]
    assert [span._.section_category for span in doc.ents] == [None, "findings", "impression"]
    assert doc.spans["sections"][0].text == "FINDINGS:\nLungs: Edema."
