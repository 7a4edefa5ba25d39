"""Records written with their answers inline: `No [fever|PROBLEM absent].`"""

import re

_FIELDS = {"past": "status", "planned": "status", "allergy": "status", "negated": "negated"}


def record(marked, *relations):
    text, entities = "", []
    for index, part in enumerate(re.split(r"\[([^\[\]]*\|[^\[\]]*)\]", marked)):
        if index % 2:
            part, answer = part.split("|")
            label, *values = answer.split()
            entity = {"start": len(text), "end": len(text) + len(part), "label": label}
            entity["assertion"] = "present"
            entity |= {_FIELDS.get(v, "assertion"): v == "negated" or v for v in values}
            entities.append(entity)
        text += part
    links = [
        {"head": head, "tail": tail, "label": label, "hedged": bool(hedged)}
        for head, label, tail, *hedged in relations
    ]
    return {"id": text[:12], "text": text, "entities": entities, "relations": links}


TINY_CORPUS = [
    record("[Aspirin|TREATMENT] for [chest pain|PROBLEM].", (0, "TrAP", 1)),
    record("No [fever|PROBLEM absent], but a [dry\ncough|PROBLEM]."),
    record("[Rash|PROBLEM] maybe from [old heparin|TREATMENT past].", (1, "TrCP", 0, "hedged")),
    record("Mother never had [gout|PROBLEM other_person negated]."),
    record("[Anemia|PROBLEM] due to an [ulcer|PROBLEM].", (0, "PIP", 1)),
    record("She walked home."),
]


def with_triples(text, *lines):
    """Triples as `subject | relation | object | extra | C: context | NEG`."""
    triples = []
    for line in lines:
        subject, relation, object, *rest = (part.strip() for part in line.split("|"))
        triple = {"subject": subject, "relation": relation, "object": object}
        triple["extras"] = [part for part in rest if part != "NEG" and part[:2] != "C:"]
        triple["context"] = next((part[3:] for part in rest if part[:2] == "C:"), None)
        triples.append(triple | {"negated": "NEG" in rest})
    return {"id": text[:12], "text": text, "entities": [], "relations": [], "triples": triples}


def triple_lines(doc):
    """The same form, of what a pipeline found."""
    lines = []
    for triple in doc._.triples:
        parts = [part.text for part in (triple.subject, triple.relation, triple.object)]
        parts += [extra.text for extra in triple.extras]
        parts += [f"C: {triple.context.text}"] if triple.context else []
        lines.append(" ".join(" | ".join(parts + ["NEG"] * triple.negated).split()))
    return lines


TINY_TRIPLES = {
    "She denies fever, chills or nausea.": [
        f"She | denies | {symptom} | NEG" for symptom in ("fever", "chills", "nausea")
    ],
    "Boyer, a chemist, was born in\nUtah in 1918.": [
        "Boyer | is | a chemist",
        "Boyer | was born in | Utah | in 1918",
    ],
    "If it rains, the roof leaks.": ["the roof | leaks | | C: If it rains"],
    "Mayor Lee resigned.": ["Lee | is | Mayor", "Lee | resigned |"],
    "Results": [],
}
