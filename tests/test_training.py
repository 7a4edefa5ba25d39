"""Each encoder overfits the tiny corpus through `spacy train`, then is saved and exported."""

import pytest
import spacy
from conftest import ROOT, assert_same, write_records
from markup import TINY_CORPUS, record
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_kie.cli import main
from spacy_kie.errors import KieError
from spacy_kie.formats.records import annotated_doc
from spacy_kie.models.losses import UNKNOWN
from spacy_kie.pipelines.blueprint import build_pipeline, write_blueprint
from spacy_kie.scoring.evaluation import Evaluation
from spacy_kie.text.layout import Layout

TEXTS = [item["text"] for item in TINY_CORPUS]
CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "pretrained_vectors": None,
    "width": 32,
    "depth": 1,
    "embed_size": 300,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
}


def examples_of(nlp, records=TINY_CORPUS, spans_key=None):
    docs = [nlp.make_doc(item["text"]) for item in records]
    pairs = zip(docs, records, strict=True)
    return [Example(doc, annotated_doc(item, doc, spans_key)) for doc, item in pairs]


def fit(nlp, examples, steps=120, **settings):
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.005
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer, **settings)
    return optimizer


def with_head(factory, **config):
    nlp = spacy.blank("en")
    architecture = "kie.Tagger.v1" if factory == "kie_entities" else "kie.SpanReader.v1"
    model = {"@architectures": architecture, "tok2vec": CNN}
    return nlp, nlp.add_pipe(factory, config={"model": model, **config})


@pytest.fixture(scope="module", params=["clinical", "cnn", "transformer"])
def trained(request, tiny_corpus, tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    overrides = {
        "clinical": {
            "components.kie_encoder.model.name": str(tiny_bert),
            "components.kie_encoder.model.rank": 8,
            "paths.labels": str(folder),
            "corpora.train.augment": None,
            "training.optimizer.learn_rate.initial_rate": 0.01,
            "training.optimizer.learn_rate.warmup_steps": 5,
        },
        "cnn": {"components.tok2vec.model.width": 32, "training.optimizer.learn_rate": 0.003},
        "transformer": {
            "components.transformer.model.name": str(tiny_bert),
            "training.optimizer.learn_rate": 0.003,
        },
    }[request.param]
    overrides |= {"paths.train": str(tiny_corpus), "paths.dev": str(tiny_corpus)}
    overrides |= {"training.max_steps": 150, "training.eval_frequency": 150}
    config = spacy.util.load_config(ROOT / f"configs/{request.param}.cfg")
    config["training"] |= {"max_steps": 0, "eval_frequency": 0}
    config.to_disk(folder / "config.cfg", interpolate=False)
    train(folder / "config.cfg", folder, overrides=overrides)
    return folder / "model-last"


def test_overfits(trained):
    nlp = spacy.load(trained)
    evaluation = Evaluation(nlp, TINY_CORPUS)
    assert list(evaluation.errors()) == []
    assert nlp.meta["performance"]["gold_rels_f"] == evaluation.scores()["rels_f"] == 1
    (relation,) = nlp(TEXTS[2])._.relations
    assert (relation.head.text, relation.tail.text) == ("old heparin", "Rash")
    assert (relation.label, relation.assertion) == ("TrCP", "possible")
    assert [len(doc) for doc in nlp.pipe(["", "fever"])] == [0, 1]


@pytest.mark.parametrize(("flags", "tolerance"), [(["--float"], 1e-4), ([], 0.02)])
def test_the_export_agrees(trained, tmp_path, flags, tolerance):
    assert main(["export", str(trained), str(tmp_path), *flags]) == 0
    exported = spacy.load(tmp_path)
    assert_same(exported.pipe(TEXTS), map(spacy.load(trained), TEXTS), tolerance)
    with pytest.raises(KieError, match="cannot be trained"):
        exported.update(examples_of(exported), sgd=False)


@pytest.mark.parametrize("trained", ["clinical"], indirect=True)
def test_a_blueprint_rebuilds_the_pipeline(trained, tmp_path, tiny_bert):
    nlp = spacy.load(trained)
    write_blueprint(nlp, {"name": "tiny"}, tmp_path, ROOT / "corpus/lexicon")
    for precision in ("torch", "float"):
        assert_same(build_pipeline(tmp_path, None, precision).pipe(TEXTS), nlp.pipe(TEXTS), 5e-3)
    (tmp_path / "model.safetensors").write_bytes(b"another model")
    (tmp_path / "tokenizer.json").write_bytes((tiny_bert / "tokenizer.json").read_bytes())
    with pytest.raises(KieError, match="SHA-256"):
        build_pipeline(tmp_path, tmp_path)


def test_a_new_head_trains_on_the_frozen_shipped_encoder():
    nlp = spacy.blank("en")
    nlp.add_pipe("kie_encoder", source=spacy.load("en_kie_clinical"))
    nlp.add_pipe("kie_entities")
    fit(nlp, examples_of(nlp), steps=60, exclude=["kie_encoder"])
    assert [entity.text for entity in nlp(TEXTS[0]).ents] == ["Aspirin", "chest pain"]


def test_relations_train_alone_from_a_docbin(tmp_path):
    nlp, relations = with_head("kie_relations")
    references = [example.reference for example in examples_of(nlp)]
    DocBin(docs=references, store_user_data=True).to_disk(tmp_path / "train.spacy")
    examples = list(spacy.training.Corpus(tmp_path / "train.spacy")(nlp))
    fit(nlp, examples)
    assert nlp.evaluate(examples)["gold_rels_f"] == 1
    relations.max_distance = 0  # no pair is a candidate now, yet each gold one counts
    assert nlp.evaluate(examples)["gold_rels_r"] == 0


def test_any_attribute_on_overlapping_spans_of_a_group():
    item = record("[left|SIDE] knee and [right|SIDE] hip")
    item["entities"].append({"start": 0, "end": 9, "label": "SIDE"})
    for entity, side in zip(item["entities"], "LRW", strict=True):
        entity["side"] = side
    nlp, _ = with_head("kie_attributes", attributes=["side"], spans_key="parts")
    fit(nlp, examples_of(nlp, [item], "parts"), steps=40)
    doc = nlp.make_doc(item["text"])
    doc.spans["parts"] = [spacy.tokens.Span(doc, *at, "SIDE") for at in ((0, 1), (3, 4), (0, 2))]
    assert [span._.side for span in nlp(doc).spans["parts"]] == ["L", "R", "W"]


def test_averaged_weights_are_used_and_put_back():
    nlp, tagger = with_head("kie_entities")
    examples = examples_of(nlp)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.averages = {}
    for _ in range(20):
        nlp.update(examples, sgd=optimizer)
    latest = tagger.model.shims[0].to_bytes()
    with nlp.use_params(optimizer.averages):
        assert tagger.model.shims[0].to_bytes() != latest
    assert tagger.model.shims[0].to_bytes() == latest


def test_a_span_inside_a_token_is_never_taught_as_a_negative():
    nlp, tagger = with_head("kie_entities")
    (example,) = examples_of(nlp, [record("no [fever|PROBLEM]ish [rash|PROBLEM]")])
    fit(nlp, [example], steps=30)
    assert tagger._targets(Layout.of(example.predicted), example.reference)[1] == UNKNOWN
    assert nlp.evaluate([example])["ents_r"] == 0.5


@pytest.mark.parametrize("factory", ["kie_entities", "kie_attributes", "kie_relations"])
def test_nothing_to_learn_is_an_error(factory):
    nlp, _ = with_head(factory)
    with pytest.raises(KieError, match="untrained"):
        nlp("fever")
    with pytest.raises(KieError, match="found no"):
        nlp.initialize(lambda: examples_of(nlp, TINY_CORPUS[-1:]))


def test_the_distance_covers_all_but_the_farthest_relations(tmp_path):
    near, far = (record(f"[a|T] {'x ' * n}[b|P]", (0, "R", 1)) for n in (3, 50))
    nlp, relations = with_head("kie_relations")
    path = write_records(tmp_path / "train.jsonl", [near] * 300 + [far])
    corpus = spacy.registry.readers.get("kie.Records.v1")(path)
    nlp.initialize(lambda: corpus(nlp))
    assert relations.cfg["max_distance"] == 3


@pytest.mark.parametrize("trained", ["clinical"], indirect=True)
def test_fine_tuning_learns_a_correction(trained, tmp_path, small_base):
    source = spacy.load(trained)
    source.add_pipe("kie_linker", config={"kb_path": str(small_base)}, before="kie_relations")
    source.to_disk(tmp_path / "source")
    corrected = [record("No [fever|PROBLEM], but a [dry\ncough|PROBLEM absent]."), TINY_CORPUS[0]]
    path = str(write_records(tmp_path / "corrected.jsonl", corrected))
    overrides = {"paths.train": path, "paths.dev": path, "paths.source": str(tmp_path / "source")}
    overrides |= {"training.max_steps": 50, "training.optimizer.learn_rate": 0.01}
    train(ROOT / "configs/finetune.cfg", tmp_path, overrides=overrides)
    assert list(Evaluation(spacy.load(trained), corrected).errors())
    tuned = spacy.load(tmp_path / "model-last")
    assert not list(Evaluation(tuned, corrected).errors())
    assert tuned(TEXTS[0]).ents[-1].kb_id_ == "X:pain"
