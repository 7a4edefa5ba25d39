"""What int8 costs: the shipped weights in float32 and in int8, on the same records."""

import spacy
from common import OURS, dev_records

from spacy_kie.outputs.report import format_groups
from spacy_kie.pipelines.blueprint import build_pipeline, find_blueprint
from spacy_kie.scoring.evaluation import Evaluation


def main() -> None:
    records, blueprint = dev_records(__doc__), find_blueprint(OURS)
    kb = spacy.load(OURS).path / "kie_linker/kb"
    scores = {
        precision: Evaluation(build_pipeline(blueprint, None, precision, kb), records).scores()
        for precision in ("float", "int8")
    }
    print(format_groups("precision", scores))


if __name__ == "__main__":
    main()
