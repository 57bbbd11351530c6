from spacy_clinnlp.report.explore.counts import CorpusCounts, distinctive_terms
from spacy_clinnlp.storing.store import analysis_of


def counted(nlp, texts):
    counts = CorpusCounts()
    for row, doc in enumerate(nlp.pipe(texts), start=1):
        counts.add(row, analysis_of(doc))
    return counts


def test_phrases_keep_their_negation_and_stop_at_every_break(nlp):
    text = "FINDINGS: No pleural effusion. Dr. Okoro edema of lung, mild 3 XXXX scar. No pleural effusion."
    terms, pairs, triples = counted(nlp, [text]).overall().phrases
    assert {str(pair): count for pair, count in pairs.items() if "dr" not in pair.words} == {
        "−\u2009pleural effusion": 1
    }
    assert not triples
    assert not {"findings", "okoro", "xxxx", "3", "the"} & {term.words[0] for term in terms}


def test_identifiers_are_in_no_count_of_words(nlp):
    counts = counted(nlp, ["Mrs. Okoro and Mr. Long have XXXX pain.", "A long scar."])
    assert not {"okoro", "xxxx"} & counts.words.keys()
    assert counts.words["long"] == 1
    assert counts.without_masked_words("OKORO's long scar") == "XXXX's long scar"


def test_distinctive_terms_leave_out_what_all_classes_share(nlp):
    counts = counted(
        nlp,
        ["Chest: no effusion."] * 3 + ["Lateral view shows effusion."] * 2 + ["Lateral view is normal."] * 3,
    )
    found = [str(term) for term, _ in distinctive_terms(counts.groups["Abnormal"], counts.overall())]
    assert "effusion" in found[:2]
    assert "−\u2009effusion" not in found


def test_a_term_of_one_class_alone_is_the_most_distinctive(nlp):
    abnormal = ["Degenerative spine."] * 20 + ["Nodule, left lung."] * 15
    counts = counted(nlp, abnormal + ["Normal left lung."] * 2 + ["Normal spine."] * 30)
    assert str(distinctive_terms(counts.groups["Abnormal"], counts.overall())[0][0]) == "degenerative"
