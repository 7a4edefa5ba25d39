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
