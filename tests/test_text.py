import random
import textwrap

import numpy as np
import pytest
import spacy

from spacy_kie.errors import KieError
from spacy_kie.text.layout import Layout
from spacy_kie.text.pieces import MIN_WINDOW, WordPieces

FRAGMENTS = [
    *("fever", "No", "ALLERGIES:", "Family history", "Dr.", "1.", "and", "[**Name 1**]", "12.5mg"),
    *(" ", " ", "  ", "\n", "\r\n", "\n\n", "\r", "\t", "\xa0", "\u2028", "\x00", "\x1c", "\ufeff"),
    *(".", ":", "?", "-", ",", "(", "😷", "é", "doesn’t", "x" * 40),
]


STOPPED = "stopped_medications"


def random_texts(count, longest=40):
    rng = random.Random(0)
    return ["".join(rng.choices(FRAGMENTS, k=rng.randrange(longest))) for _ in range(count)]


@pytest.mark.parametrize(
    "marked",
    [
        "-|fever",
        "fever|.|denies",
        "(|-|)|chills",
        "?|UTI",
        "n|/|v|/|d",
        "12.5|mg",
        "1,000",
        "BP|120|/|80",
        "Ø|cough",
        "does|n’t",
        "Crohn|'s",
        "HbA1c",
        "im",
        "[|*|*|Name|*|*|]",
    ],
)
def test_tokens(sectioniser, marked):
    assert [token.text for token in sectioniser(marked.replace("|", ""))] == marked.split("|")


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "marked",
    [
        "She has no\nrash or joint\nswelling today. |She sleeps well.",
        "NO SIGN OF BOWEL\nOBSTRUCTION OR FREE AIR. |MILD ILEUS.",
        "He denies taking\nCoumadin at home.",
        "She denies any\n\nnumbness.",
        "PROBLEMS:\n|- No rash\n|- Gout\n|1. Acne\n|2) Eczema",
        "No ascites\n \n|Large gallstone",
        "No ascites\n|Gallstones\n|Hepatitis A\n|Gout",
        "no wheeze\n|ankle swelling\n|gout",
        "Rash: denies\n|Itch: yes",
        "Wheeze? No. |Cough:\nyes",
        "Seen by Dr. Lee for E. coli sepsis, on 5 mg p.o. b.i.d. for a week. |Doing well.",
        "Seen by [**Name (NI) 3. Jr\nSmith**] today.",
        "no rash. |has gout.|denies itch",
        "Dizzy. |? TIA vs. migraine",
        "ALLERGIES: Latex |MEDICATIONS: Aspirin",
        "FAMILY HISTORY\n|diabetes in two sisters.",
        "No abdo. pain or mod. stenosis. |No C. Diff or H. Pylori. |Denies hep. B.",
        "No hx. CAD, h/o. MI or sig. COPD. |Neg. Homan sign. |Not on Vit. D now.",
        "Troponin neg. |Has gout.",
        "She is well. |No costoch. tenderness. |Walks daily.",
        "ROS: Denies fever, chills, nausea\nvomiting",
        "She denies rash, itch,\n\nRaynaud symptoms.",
        "She has never had a stroke, a seizure or any heart\n\ndisease.",
        "Denies rash, itch, cough, wheeze, fainting, falls, prior\nCoumadin use",
        "Dyspnea\nNo\n|Cough\nYes",
        "She has a strong family\nhistory: gout.",
        "He is well |ALLERGIES: Latex",
    ],
)
def test_sentences(sectioniser, marked, line_end):
    marked = marked.replace("\n", line_end)
    doc = sectioniser(marked.replace("|", ""))
    assert [s.text.strip() for s in doc.sents] == [s.strip() for s in marked.split("|")]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize("width", range(30, 100, 7))
def test_wrapping_never_cuts_a_sentence(sectioniser, width, case):
    sentences = [
        "She denies fever, chills, night sweats, Raynaud symptoms, weight loss or chest pain.",
        "He has never taken Coumadin, Plavix, Eliquis or any other blood thinner for this.",
        "There is no evidence of pleural effusion, Kerley lines or pneumothorax on the film.",
    ]
    doc = sectioniser(textwrap.fill(case(" ".join(sentences)), width))
    assert [" ".join(s.text.split()) for s in doc.sents] == list(map(case, sentences))


@pytest.mark.parametrize(
    ("text", "section"),
    [
        ("gout", None),
        ("FAMILY HISTORY:\ngout", "family_history"),
        ("\ufeff**Family Hx**: gout", "family_history"),
        ("family history\ngout", "family_history"),
        ("Family history - gout", "family_history"),
        ("PMH: Acne. FHx: gout", "family_history"),
        ("Pertinent family history:\ngout", "family_history"),
        ("Plan:\nAcne: better.\n\nSeasonal allergies: loratadine.\ngout", "plan"),
        ("PLAN:\n1. Allergies: loratadine.\n2. gout", "plan"),
        ("FAMILY HISTORY OF CANCER OR ARTHRITIS:\ngout", "family_history"),
        ("FAMILY HISTORY:\nMOTHER:\nAcne.\n\nFATHER: gout", "family_history"),
        ("FAMILY HISTORY:\nASSESSMENT:\ngout", "assessment"),
        ("FAMILY HISTORY: None.\nODD HEADING: gout", None),
        ("ALLERGIES:\nSULFA: HIVES\nCOLCHICINE: gout", "allergies"),
        ("Allergies/Reactions:\ngout", "allergies"),
        ("PHYSICAL EXAM: Well.\nEXTREMITIES: gout", "physical_exam"),
        ("PMH:\n- Allergies\n- gout", "medical_history"),
        ("PMH:\nPE\ngout", "medical_history"),
        ("Family history of acne, but she has gout", None),
        ("ALLERGIES:\nMedications: allopurinol", "allergies"),
        ("Allergies:\nFood: nuts\nMedications: allopurinol", "allergies"),
        ("Allergies\nMedication\nReaction\nAllopurinol", "allergies"),
        ("Allergies: latex\nMedications: allopurinol", "medications"),
        ("Allergies:\n- latex\nMedications: allopurinol", "medications"),
        ("ALLERGIES:\nMEDICATIONS:\nallopurinol", "medications"),
        ("Discontinued Medications:\nMedication: allopurinol", "stopped_medications"),
        ("DISCONTINUED:\n1. Warfarin\n   Indication: AF\n2. Digoxin", "stopped_medications"),
        ("FAMILY HISTORY:\nRelation: aunt\nDiagnosis: gout", "family_history"),
        ("FAMILY HISTORY:\nCondition: acne\n\nCondition: gout", "family_history"),
        ("FAMILY HISTORY:\nMother has acne.\n\nDiagnosis: gout", "diagnoses"),
        ("PMH: acne Drug Allergy History: allopurinol", "allergies"),
        ("PMH: acne Discontinued Home Medications: allopurinol", "stopped_medications"),
        ("FHx: Mother Dx: gout", "family_history"),
        ("FAMILY\nHISTORY: gout", "family_history"),
        ("DISCONTINUED\nMEDICATIONS:\nallopurinol", "stopped_medications"),
        ("STOP taking these medications\n\nwarfarin\nCommonly known as: X\n\naspirin", STOPPED),
        ("STOP taking these medications\nwarfarin\n\nSTART taking these meds\nX", "medications"),
        ("Medications Discontinued During This Encounter\nallopurinol", STOPPED),
        ("He stopped his medications\nGout", None),
        ("Allergies as of 3/4/2020\nAllopurinol", "allergies"),
        ("Allergies, Adverse Reactions, Alerts\nAllopurinol", "allergies"),
        ("Pertinent Family Medical Hx\nGout", "family_history"),
        ("ALLERGIES: None.\nCODE STATUS: Wants no ventilation", None),
        ("Stopped: colchicine. Started: allopurinol", None),
        ("FH - acne\n\nA girl of six with gout", None),
        ("FH - acne\n\nOne of her aunts has gout", "family_history"),
        ("FH\nGout", "family_history"),
        ("FAMILY HISTORY: see below\nCAD: yes\nGout", "family_history"),
        ("Family history:\nMother: acne\n\nMaternal aunt: gout", "family_history"),
        ("Family history:\nHalf-sister:\ngout", "family_history"),
        ("ALLERGIES: latex\nASA: hives\nSeverity:\nmild\nallopurinol", "allergies"),
        ("-" * 30 + "ALLERGIES" + "-" * 30 + "\nallopurinol", "allergies"),
        ("==== FAMILY HISTORY ====\ngout", "family_history"),
        ("FAMILY HISTORY.\nGout", "family_history"),
        ("FAMILY HISTORY.\nAcne.\nMEDICATIONS.\nAllopurinol", "medications"),
        ("Family Hx. Gout", "family_history"),
        ("Allergies\tallopurinol", "allergies"),
        ("ALLERGIES-Allopurinol", "allergies"),
        ("PMH:\nAsthma.\nAllergies.\nGout", "medical_history"),
        ("PMH:\nAllergy-induced asthma\nGout", "medical_history"),
        ("HPI:, Well.,FAMILY HISTORY:, Gout", "family_history"),
        ("ROS:\nDenies:\nAllergies\nGout", "review_of_systems"),
        ("HPI: Well. Allergies: latex. He takes allopurinol", "present_illness"),
        ("HPI: Well. Family history: one aunt. She had gout", "family_history"),
        ("FAMILY HISTORY\nMother had acne.\n\nTODAY'S CONCERNS\nGout", None),
    ],
)
def test_sections(sectioniser, text, section):
    assert sectioniser(text)[-1:]._.section == section


def test_a_lead_in_is_the_context_of_its_list_alone(sectioniser):
    doc = sectioniser("ROS:\nDenies:\n- rash\n- itch\nShe has gout.")
    assert Layout.of(doc).contexts[2:] == [*["review of systems: denies"] * 2, "review of systems"]


@pytest.mark.parametrize(
    ("text", "context"),
    [
        ("Denies:\n\nfever\n\nchills", "denies"),
        ("Denies:\n\nfever\n\nShe has gout.", ""),
        ("Denies:\nfever\n\ngout", ""),
        ("Denies:\r\r\nfever\r\r\nchills", "denies"),
        ("Denies: fever\nchills", "denies"),
        ("Denies: fever\nGout", ""),
        ("Denies:\n- Cardiac: angina", "denies"),
        ("Negative for:\nCardiac:\nangina\nSkin:\nrash", "negative for"),
        ("Negative for:\nCardiac:\nangina\nPositive for:\nrash", "positive for"),
        ("Cardiac:\nangina\nSkin:\nrash", "skin"),
        ("She denies the following\n- fever\n- chills", "she denies the following"),
        ("Her aunt was treated for\n- gout\n- acne", "her aunt was treated for"),
        ("Fever: denies\n- gout", ""),
    ],
)
def test_lead_ins(sectioniser, text, context):
    assert Layout.of(sectioniser(text)).contexts[-1] == context


def test_users_add_headings():
    nlp = spacy.blank("en")
    nlp.add_pipe("kie_sections", config={"headings": {"family_history": ["Kin"], "diet": ["Food"]}})
    doc = nlp("KIN: gout\nFood: kale")
    assert (doc[2:3]._.section, doc[-1:]._.section) == ("family_history", "diet")


def test_headings_must_be_lists():
    with pytest.raises(ValueError, match="list"):
        spacy.blank("en").add_pipe("kie_sections", config={"headings": {"plan": "Next"}})


def test_earlier_boundaries_stand(sectioniser):
    doc = sectioniser.make_doc("One two. Three four")
    doc[1].is_sent_start, doc[3].is_sent_start = True, False
    assert [sentence.text for sentence in sectioniser(doc).sents] == ["One", "two. Three four"]


def test_any_text_keeps_its_offsets(sectioniser):
    for text in random_texts(1500):
        doc = sectioniser(text)
        assert "".join(sentence.text_with_ws for sentence in doc.sents) == text
        layout = Layout.of(doc)
        words = [text[start:end] for start, end in zip(layout.starts, layout.ends, strict=True)]
        assert "".join(words) == "".join(text.replace("\ufeff", "").split())
        assert (np.diff(layout.bounds) > 0).all()
        unsectioned = Layout.of(sectioniser.make_doc(text))
        assert unsectioned.bounds.tolist() == layout.bounds.tolist()


@pytest.mark.parametrize("size", [MIN_WINDOW, 64, 128])
def test_windows_hold_each_word_once(sectioniser, tiny_bert, size):
    pieces = WordPieces((tiny_bert / "tokenizer.json").read_text(), size)
    texts = [
        *random_texts(60, 200),
        "ab cde " * 300,
        "FAMILY HISTORY: " + "abcdefghijklmnopq " * 30,
    ]
    docs = list(sectioniser.pipe(texts))
    tokens = [token for doc in docs for token in doc]
    windows = list(pieces.windows(docs))
    kept = np.concatenate([window.tokens for window in windows])
    assert kept.tolist() == [
        i for i, token in enumerate(tokens) if token.text.strip().strip("\ufeff")
    ]
    first_pieces = {}
    for window in windows:
        assert len(window.shapes) == len(window.ids) <= size
        for index, position in zip(window.tokens, window.first, strict=True):
            piece = window.ids[position]
            assert first_pieces.setdefault(tokens[index].text, piece) == piece


def test_a_window_too_small_is_refused():
    with pytest.raises(KieError, match="window"):
        spacy.blank("en").add_pipe("kie_encoder", config={"model": {"window": 8}})


@pytest.mark.parametrize(
    "marked",
    [
        "The U.S. Army hired J. R. Smith in Nov. 1990.| He left the U.S.| The rest stayed.",
        "Acme Corp. said that Gen. Lee and Ms. Roe met at Mt. Hood.| Sales rose 4.5%.",
        "See www.example.org or run setup.exe first.| Is it safe?| Nobody knows.",
        "E. coli grew ... and died.| It was sold to Acme Inc.| They closed it.",
    ],
)
def test_prose_is_not_cut_at_initials_and_titles(marked):
    nlp = spacy.blank("en")
    nlp.add_pipe("kie_sections", config={"prose": True})
    assert [s.text for s in nlp(marked.replace("|", "")).sents] == marked.split("| ")
