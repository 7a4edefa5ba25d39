"""Words a second in training, beside spaCy's CNN recogniser, which learns entities alone."""

from functools import partial

import spacy
from common import dev_records, seconds
from spacy.language import Language
from spacy.training import Example

from spacy_kie.formats.records import Record, annotated_doc
from spacy_kie.outputs.table import format_table

BATCH_TOKENS = 1100


def words_a_second(nlp: Language, records: list[Record]) -> float:
    docs = [nlp.make_doc(record["text"]) for record in records]
    examples = list(map(Example, docs, map(annotated_doc, records, docs)))
    optimizer = nlp.initialize(lambda: examples)
    batches = spacy.training.batchers.minibatch_by_words(examples, BATCH_TOKENS)
    duration = sum(seconds(partial(nlp.update, batch, sgd=optimizer)) for batch in batches)
    return sum(len(record["text"].split()) for record in records) / duration


def main() -> None:
    records = dev_records(__doc__)  # only timed: these models are thrown away
    pipelines = {
        path: spacy.util.load_model_from_config(
            spacy.util.load_config(path, interpolate=True), auto_fill=True
        )
        for path in ("configs/clinical.cfg", "configs/cnn.cfg")
    }
    pipelines["spaCy's ner"] = spacy.blank("en")
    pipelines["spaCy's ner"].add_pipe("ner")
    rows = [[name, f"{words_a_second(nlp, records):,.0f}"] for name, nlp in pipelines.items()]
    print(format_table(("pipeline", "words/s"), rows))


if __name__ == "__main__":
    main()
