"""The official split of i2b2 2010, from the folders of its download."""

from collections.abc import Callable
from pathlib import Path

from ..errors import KieError
from ..formats.corpora import read_corpus, write_corpus
from ..formats.folders import files_in
from ..formats.losses import Losses

_FOLDERS = {
    "train": "concept_assertion_relation_training_data",
    "test": "reference_standard_for_test_data",
}


def write_official_split(download: Path, output: Path, report: Callable[[str], object]) -> None:
    losses = Losses()
    records = read_corpus(download, losses, format="i2b2")
    for line in losses.summary():
        report(line)
    for split, folder in _FOLDERS.items():
        ids = {file.stem for file in files_in(download, ".con") if folder in file.parts}
        if not (part := [record for record in records if record["id"] in ids]):
            raise KieError(
                f"{download} needs the folders {', '.join(_FOLDERS.values())}, test_data."
            )
        write_corpus(part, output / f"{split}.jsonl", losses)
