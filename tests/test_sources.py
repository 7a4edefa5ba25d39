"""`kie kb build` on invented files in each vocabulary's format."""

import gzip
import json
import pickle
import random

import pytest
from small_base import TABLE

from spacy_kie.cli import main
from spacy_kie.kb.entries import Alias, Edge, Entry
from spacy_kie.kb.knowledge_base import KnowledgeBase
from spacy_kie.kb.merging import merge_equivalents
from spacy_kie.kb.sources.open_vocabularies import _DataUnpickler


def atom(cui, text, language="ENG", term="P", source="MSH", kind="MH", code="D1", suppress="N"):
    start = f"{cui}|{language}|{term}|L1|PF|S1|Y|A{cui}{language}"
    return f"{start}||||{source}|{kind}|{code}|{text}|0|{suppress}||\n"


def edge(first, coarse, second, fine="", suppress="N"):
    return f"{first}|A1|SCUI|{coarse}|{second}|A2|SCUI|{fine}|R1||MSH|MSH|||{suppress}||\n"


UMLS = {
    "MRCONSO.RRF": atom(
        "C9000001", "Éxample sickness", term="S", source="NCI", kind="SY", code="C7"
    )
    + atom("C9000001", "Examplitis")
    + atom("C9000001", "Ejemplitis", language="SPA", source="MSHSPA")
    + atom("C9000001", "Old word", term="S", suppress="O")
    + atom("C9000002", "Examplamycin", code="D2")
    + atom("C9000003", "Example agents", code="D3")
    + atom("C9000004", "Xamp", source="RXNORM", kind="BN", code="44")
    + atom("C9000005", "Acute examplitis", kind="PEP")
    + atom("C9000001", 'The "NA" illness', term="S"),
    "MRSTY.RRF": "".join(
        f"C900000{n}|{type}|A1|Name|AT1||\n"
        for n, type in enumerate(["T047", "T121", "T121", "T121", "T047"], 1)
    ),
    "MRDEF.RRF": "C9000001|AC9000001SPA|AT1||MSHSPA|Inventada.|N||\n"
    "C9000001|AC9000001ENG|AT2||OTHER|An <b>invented</b> disease &amp; more.|N||\n",
    "MRREL.RRF": edge("C9000001", "RO", "C9000002", "may_treat")
    + edge("C9000002", "RO", "C9000001", "may_be_treated_by")
    + edge("C9000002", "PAR", "C9000003")
    + edge("C9000003", "CHD", "C9000002", "isa")
    + edge("C9000004", "RB", "C9000002", "has_tradename")
    + edge("C9000003", "CHD", "C9000001", "isa", suppress="O")
    + edge("C9000003", "XR", "C9000001"),
}
OBO = r"""format-version: 1.2

[Term]
id: EX:1
name: illness ! a comment

[Term]
id: EX:2
name: examplitis
alt_id: EX:9
def: "An \"invented\" disease! Truly." [PMID:1]
synonym: "example sickness" EXACT layperson []
xref: UMLS_CUI:C9000001 {source="EX:equivalentTo"}
xref: UMLS:CN123456
xref: MSH:D1 "Examplitis"
is_a: EX:1 {source="x"} ! illness
relationship: part_of OTHER:1

[Term]
id: EX:3
name: obsolete thing
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""
MESH = """<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "desc.dtd">
<DescriptorRecordSet>
<DescriptorRecord><DescriptorUI>D1</DescriptorUI><DescriptorName><String>Growths</String>
</DescriptorName><TreeNumberList><TreeNumber>C04</TreeNumber></TreeNumberList></DescriptorRecord>
<DescriptorRecord><DescriptorUI>D2</DescriptorUI><DescriptorName><String>Exampoma</String>
</DescriptorName><TreeNumberList><TreeNumber>C04.1</TreeNumber></TreeNumberList>
<ConceptList><Concept PreferredConceptYN="Y"><ScopeNote>An invented
  growth.</ScopeNote><TermList><Term><String>Tumor, Example</String></Term></TermList></Concept>
</ConceptList></DescriptorRecord>
</DescriptorRecordSet>
"""
SUPPLEMENT = """<SupplementalRecordSet><SupplementalRecord SCRClass="1">
<SupplementalRecordUI>C1</SupplementalRecordUI>
<SupplementalRecordName><String>xamp</String></SupplementalRecordName>
<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo>
<DescriptorUI>D1</DescriptorUI></DescriptorReferredTo></PharmacologicalAction>
</PharmacologicalActionList></SupplementalRecord></SupplementalRecordSet>
"""
NCBI = {
    "nodes.dmp": "1\t|\t1\t|\tno rank\t|\n2\t|\t1\t|\tdomain\t|\n7\t|\t2\t|\tspecies\t|\n",
    "names.dmp": "".join(
        f"{id}\t|\t{name}\t|\t\t|\t{kind}\t|\n"
        for id, name, kind in [
            (1, "root", "scientific name"),
            (2, "Bacteria", "scientific name"),
            (7, "Bacillus fictus", "synonym"),
            (7, "Fictus exemplaris", "scientific name"),
            (7, "Smith 1900", "authority"),
        ]
    ),
    "merged.dmp": "6\t|\t7\t|\n",
}
SCISPACY = json.dumps(
    {"concept_id": "C9000001", "canonical_name": "Examplitis", "aliases": ["xs"], "types": ["T047"]}
)


@pytest.fixture
def build(tmp_path, capsys):
    """Builds from the given files; returns the base, or the message of a failure."""
    calls = iter(range(10**6))

    def run(files, *flags):
        folder = tmp_path / f"source{next(calls)}"
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        is_folder = any("RRF" in name.upper() or ".dmp" in name for name in files)
        sources = [folder] if is_folder else [folder / name for name in files]
        capsys.readouterr()
        status = main(["kb", "build", *map(str, sources), "-o", str(tmp_path / "kb"), *flags])
        return capsys.readouterr().err if status else KnowledgeBase(tmp_path / "kb")

    return run


def contents(kb):
    index = kb.store.index
    names = sorted((index.words(row), index.match(row)) for row in range(len(index)))
    return names, [(c.id, c.name, c.types, c.xrefs, c.definition, kb.edges(c.id)) for c in kb]


def names(kb, query):
    return [concept.name for concept in kb.search(query)]


def test_umls(build):
    kb = build({f"2025AB/META/{name}": content for name, content in UMLS.items()})
    disease = kb["MESH:D1"]
    assert (disease.id, disease.name, disease.cui) == ("UMLS:C9000001", "Examplitis", "C9000001")
    assert (disease.types, disease.groups) == (["T047"], ["DISO"])
    assert disease.definition == "An invented disease & more."
    assert kb["NCIT:C7"] == kb["C9000001"] == kb.search("example sickness")[0] == disease
    assert names(kb, "the na illness")[0] == "Examplitis" and names(kb, "old word") == []
    assert kb.descendants("MESH:D3") == {"UMLS:C9000002", "UMLS:C9000003", "UMLS:C9000004"}
    assert kb.descendants("MESH:D1") == {"UMLS:C9000001", "UMLS:C9000005"}
    assert kb.edges("C9000002") == [
        ("UMLS:C9000002", "may_treat", "UMLS:C9000001"),
        ("UMLS:C9000002", "is_a", "UMLS:C9000003"),
    ]
    assert kb.store.meta["licensed"]


def test_umls_filters(build):
    assert [c.name for c in build(UMLS, "--languages", "spa")] == ["Ejemplitis"]
    assert [c.name for c in build(UMLS, "--sources", "NCI,RXNORM")] == ["Éxample sickness", "Xamp"]
    assert len(build(UMLS, "--types", "DISO")) == len(build(UMLS, "--types", "T047")) == 2
    assert "SNOMED" in build(UMLS, "--sources", "MSH,SNOMED")
    assert "T999" in build(UMLS, "--types", "T999")
    assert "UMLS" in build({"a.obo": OBO}, "--types", "T047")


def test_umls_split_anywhere_gives_the_same_base(build):
    expected, rng = contents(build(UMLS)), random.Random(0)
    for _ in range(25):
        files = {}
        for name, text in UMLS.items():
            data = text.replace("\n", rng.choice(["\n", "\r\n"])).encode()
            cuts = [0, *sorted(rng.sample(range(1, len(data)), rng.randrange(4))), len(data)]
            for index, (start, end) in enumerate(zip(cuts, cuts[1:], strict=False)):
                part = f"{name}.a{'abcd'[index]}" if len(cuts) > 2 else name
                is_packed = rng.random() < 0.5
                files[part + ".gz" * is_packed] = (gzip.compress if is_packed else bytes)(
                    data[start:end]
                )
        assert contents(build(files)) == expected


def test_obo(build):
    kb = build({"example.obo.gz": gzip.compress(OBO.encode())})
    assert [concept.name for concept in kb] == ["illness", "examplitis"]
    concept = kb["EX:9"]
    assert (concept.cui, concept.xrefs) == ("C9000001", ["EX:9", "UMLS:C9000001", "MESH:D1"])
    assert concept.definition == 'An "invented" disease! Truly.'
    assert concept.is_a("EX:1") and kb.search("example sickness")[0] == concept
    assert contents(build({"A.OBO": "\ufeff" + OBO.replace("\n", "\r\n")})) == contents(kb)


def test_mesh(build):
    kb = build({"supp2025.xml": SUPPLEMENT, "desc2025.gz": gzip.compress(MESH.encode())})
    concept = kb.search("example tumor")[0]
    assert (concept.id, concept.types, concept.definition) == (
        "MESH:D2",
        ["T191"],
        "An invented growth.",
    )
    assert kb.descendants("MESH:D1") == {"MESH:D1", "MESH:D2", "MESH:C1"}


def test_nlms_own_sample(build, mirror):
    kb = build({"desc.xml": (mirror / "mesh/desc2015-sample.xml").read_bytes()})
    assert [concept.name for concept in kb] == ["Calcimycin", "Temefos"]
    assert kb.search("A23187")[0].id == "MESH:D000001"


def test_ncbi_taxonomy(build):
    kb = build(NCBI)
    taxon = kb["NCBITaxon:6"]
    assert (taxon.id, taxon.name, taxon.types) == ("NCBITaxon:7", "Fictus exemplaris", ["T007"])
    assert taxon.is_a("NCBITaxon:2") and kb.search("Bacillus fictus")[0] == taxon
    assert names(kb, "Smith 1900") == []


def test_scispacy(build):
    kb = build({"umls.jsonl": SCISPACY})
    assert kb.search("XS")[0].id == "UMLS:C9000001" and kb.store.meta["licensed"]


def test_a_table_as_people_save_it(build):
    expected, rng = contents(build({"t.csv": TABLE})), random.Random(0)
    for _ in range(30):
        rows = [line.split(",") for line in TABLE.splitlines()]
        rows[0] = [rng.choice([str.upper, str.title, " {} ".format])(cell) for cell in rows[0]]
        order, quote = rng.sample(range(8), 8), rng.choice(["", '"'])
        separator = rng.choice(",;\t")
        lines = [separator.join(quote + row[i] + quote for i in order) for row in rows]
        lines.insert(rng.randrange(1, len(lines)), rng.choice(["", separator * 7]))
        lines = rng.choice([[], ["Our terms, 2026", ""]]) + lines
        text = rng.choice(["", "\ufeff"]) + rng.choice(["\n", "\r\n", "\r"]).join(lines)
        assert contents(build({"T.CSV": text})) == expected


def test_a_cell_may_hold_a_line_break_or_a_stray_quote(build):
    kb = build({"t.csv": 'id,name,definition\n1,Gout,"Sore,\nred."\n2,Acne,\n'})
    assert [(c.name, c.definition) for c in kb] == [("Gout", "Sore, red."), ("Acne", None)]
    kb = build({"t.tsv": 'id\tname\n1\t"Blue" baby\n2\t"Acne\n3\tGout\n'})
    assert [concept.name for concept in kb] == ['"Blue" baby', '"Acne', "Gout"]


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (UMLS | {"MRCONSO.RRF": UMLS["MRCONSO.RRF"][:-9]}, "MRCONSO.RRF:9:"),
        (UMLS | {"MRREL.RRF": "\n" + UMLS["MRSTY.RRF"]}, "MRREL.RRF:2:"),
        (UMLS | {"MRFILES.RRF": "MRREL.RRF|Edges|CUI1|16|9|99|\n"}, "MRREL.RRF:7:"),
        ({"MRCONSO.RRF.gz": gzip.compress(UMLS["MRCONSO.RRF"].encode())[:-30]}, "MRCONSO.RRF.gz:"),
        ({"MRCONSO.RRF.aa": "", "MRCONSO.RRF.ac": ""}, "MRCONSO.RRF.ab"),
        ({"MRCONSO.RRF": UMLS["MRCONSO.RRF"].encode("cp1252")}, "MRCONSO.RRF:1:"),
        ({"a.obo": OBO[: OBO.index("Truly")]}, "a.obo:11:"),
        ({"a.obo": OBO[: OBO.index("name: examplitis")]}, "a.obo:7:"),
        ({"a.obo": "<html>\n"}, "a.obo:1:"),
        ({"desc.xml": MESH[:-60]}, "desc.xml:9:"),
        ({"other.xml": "<a><b/></a>"}, "other.xml holds no concept"),
        (NCBI | {"names.dmp": NCBI["names.dmp"][:-5]}, "names.dmp:5:"),
        ({"a.jsonl": f"{SCISPACY}\n{SCISPACY[:-9]}"}, "a.jsonl:2:"),
        ({"a.csv": "id,name\n1,Gout\n,Acne\n"}, "a.csv:3:"),
        ({"a.csv": "id,name\n1,Pain, knee\n"}, "a.csv:2:"),
        ({"a.csv": 'id,name\n1,"Gout\n2,Acne\n'}, "a.csv:2:"),
        ({"a.csv": "1,Gout\n"}, "header row"),
        ({"a.zip": "PK"}, "Cannot tell the format"),
    ],
)
def test_a_fault_is_located_and_the_earlier_base_stays(build, tmp_path, files, place):
    earlier = contents(build({"t.csv": TABLE}))
    (message,) = build(files).splitlines()
    assert place in message
    assert contents(KnowledgeBase(tmp_path / "kb")) == earlier
    assert len(list((tmp_path / "kb").iterdir())) == 1


def test_damaged_sources_fail_only_with_a_message(build):
    rng = random.Random(0)
    sources = [UMLS, NCBI, {"a.obo": OBO}, {"d.xml": MESH}, {"a.jsonl": SCISPACY}, {"a.csv": TABLE}]
    for files in sources * 25:
        name = rng.choice(list(files))
        start = rng.randrange(len(files[name]))
        junk = rng.choice(["", "|", '"', "\n", "\t", "\\", "\0", "<"])
        result = build(
            files | {name: files[name][:start] + junk + files[name][start + rng.randrange(9) :]}
        )
        assert len(result.splitlines()) == 1 if isinstance(result, str) else len(result) > 0


def test_merging_follows_only_sure_cross_references():
    def disease(id, name, *xrefs, aliases=(), type="T047"):
        return Entry(id, name, list(map(Alias, aliases)), [type], list(xrefs))

    merged = list(
        merge_equivalents(
            [
                disease("MESH:1", "Gout", aliases=["Podagra"]),
                disease("MESH:2", "Eye Abnormalities", type="T019"),
                disease("MONDO:1", "podagra", "MESH:1", "UMLS:C9000001"),
                disease("MONDO:2", "juvenile gout", "MESH:1"),
                disease("HP:1", "Gouty toe", "UMLS:C9000001"),
                disease("HP:2", "Abnormality of the eye", "MESH:2"),
                Edge("MONDO:2", "is_a", "MONDO:1"),
            ]
        )
    )
    assert {entry.id: entry.xrefs for entry in merged[:-1]} == {
        "MESH:1": ["MONDO:1", "HP:1", "UMLS:C9000001"],
        "MESH:2": [],
        "MONDO:2": [],
        "HP:2": [],
    }
    assert merged[-1] == ("MONDO:2", "is_a", "MESH:1")


def test_the_drug_dictionary_can_hold_no_code(tmp_path):
    (tmp_path / "drugs").write_bytes(pickle.dumps({"a": print}))
    with (tmp_path / "drugs").open("rb") as file, pytest.raises(pickle.UnpicklingError):
        _DataUnpickler(file).load()
