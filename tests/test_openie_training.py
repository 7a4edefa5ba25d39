"""The tuple reader and SupervisedOIE overfit a few sentences, then are saved and exported."""

import numpy as np
import pytest
import spacy
from conftest import ROOT, write_records
from markup import TINY_TRIPLES, triple_lines, with_triples
from spacy.cli.train import train
from test_training import CNN, examples_of, fit

from spacy_kie.cli import main
from spacy_kie.errors import KieError
from spacy_kie.models.role_tagging import N_STATES, best_roles

RECORDS = [with_triples(text, *lines) for text, lines in TINY_TRIPLES.items()]
EXPECTED = [sorted(lines) for lines in TINY_TRIPLES.values()]


def found(nlp):
    return [sorted(triple_lines(doc)) for doc in nlp.pipe(TINY_TRIPLES)]


def scores(nlp):
    return [triple.score for doc in nlp.pipe(TINY_TRIPLES) for triple in doc._.triples]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_records(tmp_path_factory.mktemp("triples") / "tiny.jsonl", RECORDS)


@pytest.fixture(scope="module")
def trained(corpus, tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("openie")
    overrides = {
        "components.kie_encoder.model.name": str(tiny_bert),
        "components.kie_encoder.model.rank": 8,
        "components.kie_openie.model.reader_width": 48,
        "corpora.train.augment": None,
        "training.batcher.size": 60,
        "training.optimizer.learn_rate.initial_rate": 0.01,
        "training.optimizer.learn_rate.warmup_steps": 5,
        "training.max_steps": 200,
        "training.eval_frequency": 200,
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
    }
    train(ROOT / "configs/openie.cfg", folder, overrides=overrides)
    return folder / "model-last"


def test_the_tuple_reader_overfits(trained):
    nlp = spacy.load(trained)
    assert found(nlp) == EXPECTED
    assert nlp.meta["performance"]["triples_f"] == 1
    assert [doc._.triples for doc in nlp.pipe(["", " ", "Results"])] == [[], [], []]


def test_its_export_agrees(trained, tmp_path):
    assert main(["export", str(trained), str(tmp_path), "--float"]) == 0
    exported = spacy.load(tmp_path)
    assert found(exported) == EXPECTED
    assert scores(exported) == pytest.approx(scores(spacy.load(trained)), abs=1e-4)


def test_calibration_follows_the_gold(trained, corpus, tmp_path):
    wrong = [with_triples(text, "it | flew | away") for text in TINY_TRIPLES]
    means = []
    for gold in (corpus, write_records(tmp_path / "wrong.jsonl", wrong)):
        assert main(["calibrate", str(trained), str(gold), str(tmp_path / "out")]) == 0
        nlp = spacy.load(tmp_path / "out", config={"components.kie_openie.threshold": 0})
        means.append(np.mean(scores(nlp)))
    assert means[0] > 0.8 and means[1] < 0.25


def test_records_without_triples_teach_nothing():
    nlp = spacy.blank("en")
    model = {"@architectures": "kie.TupleReader.v1", "tok2vec": CNN, "reader_width": 16}
    nlp.add_pipe("kie_openie", config={"model": model})
    unlabelled = examples_of(nlp)
    with pytest.raises(KieError, match="no triples"):
        nlp.initialize(lambda: unlabelled)
    fit(nlp, examples_of(nlp, RECORDS), steps=1)
    assert nlp.update(unlabelled) == {"kie_openie": 0}


def with_ensemble(parsing, **settings):
    names = list(parsing.pipe_names)
    model = {"@architectures": "kie.RoleTagger.v1", "tok2vec": CNN, "word_dropout": 0.0}
    ensemble = parsing.add_pipe("kie_openie_ensemble", config={"model": model, **settings})
    examples = examples_of(parsing, RECORDS)
    with parsing.select_pipes(enable=names):
        for example in examples:
            example.predicted = parsing(example.predicted)
    spacy.util.fix_random_seed(0)
    ensemble.initialize(lambda: examples)
    optimizer = parsing.create_optimizer()
    optimizer.learn_rate = 0.005
    for _ in range(100):
        ensemble.update(examples, sgd=optimizer)
    return parsing


def test_the_ensemble_overfits_with_overlapping_tuples(parsing, tmp_path):
    with_ensemble(parsing, systems=["clauses", "paths", "phrases"]).to_disk(tmp_path / "model")
    assert main(["export", str(tmp_path / "model"), str(tmp_path / "export")]) == 0
    for nlp in (parsing, spacy.load(tmp_path / "model"), spacy.load(tmp_path / "export")):
        assert found(nlp)[:3] == EXPECTED[:3]
        assert nlp("")._.triples == []


def test_v2_finds_several_tuples_in_its_beam(parsing):
    nlp = with_ensemble(parsing, systems=[], per_tuple=False, beam_width=3)
    assert found(nlp)[0] == EXPECTED[0]


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_is_exhaustive(seed):
    scores = np.random.default_rng(seed).normal(size=(3, 4 * N_STATES)).astype(np.float32)
    paths = best_roles(scores, 64)
    assert len({tuple(roles) for roles, _ in paths}) == 64
    assert sum(score**3 for _, score in paths) == pytest.approx(1, abs=1e-4)
    assert [score for _, score in paths] == sorted((score for _, score in paths), reverse=True)
