"""What the benchmarks share. Run them from the repository's root, after `make demo`."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from spacy_kie.formats.records import Record, read_records

OURS, PEER = "en_kie_clinical", "en_core_web_sm"


def dev_records(description: str | None) -> list[Record]:
    parser = argparse.ArgumentParser(description=description)
    default = Path("training/corpus/dev.jsonl")
    parser.add_argument(
        "records", nargs="?", type=Path, default=default, help="default: %(default)s"
    )
    return list(read_records(parser.parse_args().records))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
