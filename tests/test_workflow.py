import gzip
import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
import tarfile

import pytest
import spacy
from conftest import ROOT, write_records
from markup import TINY_CORPUS, record
from small_assets import write_small_assets
from test_cases import expectations

from spacy_kie.errors import KieError
from spacy_kie.formats.jsonl import read_objects
from spacy_kie.formats.records import read_records
from spacy_kie.kb.sources.lexicon import TABLES
from spacy_kie.pipelines.blueprint import find_blueprint
from spacy_kie.training.assets import digest, fetch_assets
from spacy_kie.training.corpus import join_corpus

CORPUS = ROOT / "corpus/clinical"


def labels(split):
    return [item for path in (CORPUS / split).glob("*.jsonl") for _, item in read_objects(path)]


def upstream(folder, files):
    """A table of one asset, and its archive as GitHub would serve it."""
    with tarfile.open(folder / "upstream.tar.gz", "w:gz") as archive:
        for name, content in {"repo/notes.txt": b"other", **files}.items():
            member = tarfile.TarInfo(name if "/" in name else f"repo/data/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    url = (folder / "upstream.tar.gz").as_uri()
    table = f'[maccrobat]\nurl="{url}"\nfolders=["data"]\nfiles=["*.txt"]\nsha256="{digest(files)}"'
    (folder / "assets.toml").write_text(table)
    return folder / "assets.toml"


def test_upstream_and_mirror_are_checked_alike(tmp_path):
    table = upstream(tmp_path, {"1.txt": b"No fever."})
    packed = tmp_path / "mirror/maccrobat/1.txt.gz"
    packed.parent.mkdir(parents=True)
    packed.write_bytes(gzip.compress(b"No fever."))
    for name, mirror in (("a", None), ("b", tmp_path / "mirror")):
        fetch_assets(table, tmp_path / name, mirror)
        assert [p.read_text() for p in (tmp_path / name).glob("*/*")] == ["No fever."]
    packed.write_bytes(gzip.compress(b"Fever."))
    with pytest.raises(KieError, match="SHA-256"):
        fetch_assets(table, tmp_path / "c", tmp_path / "mirror")
    assert not list((tmp_path / "c").iterdir())


def test_the_workflow_ends_in_a_wheel(tmp_path, tiny_bert):
    steps = (ROOT / "project.yml").read_text().splitlines(keepends=True)
    (tmp_path / "project.yml").write_text("".join(s for s in steps if "workflow vocab" not in s))
    write_small_assets(tmp_path)
    config = spacy.util.load_config(ROOT / "configs/linker.cfg")
    config["training"] |= {"max_steps": 2, "eval_frequency": 2}
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    config.to_disk(tmp_path / "configs/linker.cfg", interpolate=False)
    config = spacy.util.load_config(ROOT / "configs/clinical.cfg")
    config["components"]["kie_encoder"]["model"]["name"] = str(tiny_bert)
    config["training"] |= {"max_steps": 2, "eval_frequency": 2}
    config.to_disk(tmp_path / "configs/clinical.cfg", interpolate=False)
    stand_off = {"source": "maccrobat", "source_id": "1", "start": 4, "end": 9, "entities": []}
    stand_off["sha1"] = hashlib.sha1(b"Well.").hexdigest()[:10]
    linked = record("[Gout|PROBLEM] again.")
    linked["entities"][0]["concept"] = "MESH:D2"
    for split in ("train", "dev"):
        (tmp_path / "corpus/clinical" / split).mkdir(parents=True)
        write_records(
            tmp_path / f"corpus/clinical/{split}/a.jsonl", [*TINY_CORPUS, linked, stand_off]
        )
    upstream(tmp_path / "corpus", {"1.txt": b"Hi. Well."})
    command = ["env", "-u", "KIE_MIRROR", sys.executable, "-m", "spacy", "project", "run", "all"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(list(tmp_path.glob("packages/*/dist/en_kie_clinical-*.whl"))) == 1
    assert json.loads((tmp_path / "metrics/clinical.json").read_text())["links_f"] == 1
    kb = spacy.load(tmp_path / "training/clinical-int8").get_pipe("kie_linker").kb
    gout = kb["HP:2"]
    assert (gout.id, gout.cui, gout.definition) == ("MESH:D2", "C9000001", "A sore toe.")
    assert kb.search("zylo")[0].is_a("KIE:gout_drug") and "MESH:C2" not in kb
    assert kb.predict_relation("MESH:D2", "MESH:D3").relation == "may_treat"

    (tmp_path / "assets/maccrobat/1.txt").write_text("Hi. Sick.")
    with pytest.raises(KieError, match="not the one labelled"):
        join_corpus(tmp_path / "corpus/clinical", tmp_path / "assets", tmp_path / "again")


def test_the_corpus_holds_no_outside_text_and_no_test_case():
    def plain(text):
        return re.findall(r"\w+", text.lower())

    cases = [plain(text) for text, _ in expectations()]
    for item in labels("train") + labels("dev"):
        assert ("text" in item) != ("source" in item)
        assert "text" not in item or plain(item["text"]) not in cases


@pytest.mark.parametrize("table", TABLES)
def test_the_shipped_lexicon_is_the_corpuss(table):
    shipped = find_blueprint("en_kie_clinical") / table
    assert shipped.read_bytes() == (ROOT / "corpus/lexicon" / table).read_bytes()


def test_every_id_in_our_labels_is_in_the_base(clinical):
    ids = {e.get("concept") for r in labels("train") + labels("dev") for e in r["entities"]}
    kb = clinical.get_pipe("kie_linker").kb
    assert [id for id in "|".join(filter(None, ids)).split("|") if id not in kb] == []
    assert kb.store.meta["edges_left_out"] == 0


def test_no_dev_text_is_in_train():
    train = {}
    for item in labels("train"):
        if "source" in item:
            train.setdefault((item["source"], item["source_id"]), []).append(item)
    for item in labels("dev"):
        for other in train.get((item["source"], item["source_id"]), ()):
            assert other["end"] <= item["start"] or item["end"] <= other["start"]


def test_the_corpus_joins_and_leaves_the_reserved_notes_alone(mirror, tmp_path):
    fetch_assets(ROOT / "corpus/assets.toml", tmp_path / "assets", mirror)
    join_corpus(CORPUS, tmp_path / "assets", tmp_path / "corpus")
    records = list(read_records(tmp_path / "corpus"))
    assert len(records) == len(labels("train")) + len(labels("dev"))
    notes = read_objects(mirror / "mtsamples/notes.jsonl.gz")
    reserved = {str(note["id"]) for _, note in notes if note["reserved"]}
    assert not reserved & {r["source_id"] for r in records if r.get("source") == "mtsamples"}
