"""The component that asks fixed questions of each report and marks the words that answer them."""

from collections.abc import Mapping, Sequence

from spacy.tokens import Doc

from spacy_clinnlp.errors import InputError
from spacy_clinnlp.ml.neural.pretrained import Window
from spacy_clinnlp.pipeline.neural.pretrained import PretrainedComponent
from spacy_clinnlp.storing.groups import write_spans

_ANSWER_PIECES = 30


class Answers(PretrainedComponent):
    """Reads the text and writes `doc.spans["answers"]`: at most one span a question, labelled with its name.

    Each span's probability is in the group's `attrs["scores"]`. The spans point into the original text, so
    one may be an identifier. A model that was trained only on answerable questions (SQuAD 1) often marks
    something when the report holds no answer.

        nlp.add_pipe("clinnlp_answers", config={"questions": {"size": "How large is the nodule?"}})
        nlp("There is a nodule, which measures 9 mm.").spans["answers"][0].text
    """

    task = "QuestionAnswering"

    def __init__(self, name: str, model: str, questions: Mapping[str, str], threshold: float) -> None:
        super().__init__(name, model)
        if not questions or not all(question.strip() for question in questions.values()):
            raise InputError(f'{name} needs `questions`, as {{"size": "How large is the nodule?"}}.')
        self.questions = dict(questions)
        self.threshold = threshold

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.questions)

    def annotate(self, docs: Sequence[Doc]) -> None:
        texts = [doc.text for doc in docs]
        found: list[list[tuple[int, int, str, float]]] = [[] for _ in docs]
        for label, question in self.questions.items():
            for answers, windows in zip(
                found, self.pretrained.run_windows(texts, before=question), strict=True
            ):
                score, start, end = max(map(_best_answer, windows))
                if end > start and score >= self.threshold:
                    answers.append((start, end, label, score))
        for doc, answers in zip(docs, found, strict=True):
            write_spans(doc, "answers", [answer[:3] for answer in answers])
            doc.spans["answers"].attrs["scores"] = [answer[3] for answer in answers]


def _best_answer(window: Window) -> tuple[float, int, int]:
    """The best answer's probability and characters. A model says "none" by choosing its first piece."""
    pieces = [
        (place, offset) for place, offset in enumerate(window.offsets) if offset and offset[1] > offset[0]
    ]
    if not pieces:
        return 0.0, 0, 0
    places = [0, *(place for place, _ in pieces)]
    starts, ends = (window.outputs[name][places].softmax(0) for name in ("start_logits", "end_logits"))
    pairs = starts[1:].outer(ends[1:]).triu().tril(_ANSWER_PIECES - 1)
    if pairs.max() <= starts[0] * ends[0]:
        return 0.0, 0, 0
    first, last = divmod(int(pairs.argmax()), len(pieces))
    return float(pairs.max()), pieces[first][1][0], pieces[last][1][1]
