"""Run pip, or uv where there is none, for the running Python's environment."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ..errors import KieError


def installer_command() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install", "--force-reinstall"]
    if uv := os.environ.get("UV") or shutil.which("uv"):  # `uv run` names itself in UV
        return [uv, "pip", "install", "--reinstall", "--python", sys.executable]
    raise KieError("Found neither pip nor uv. Install one of them.")


def run_installer(arguments: Sequence[str], failure: str) -> None:
    """`failure` is the message to give, with a place for the `{reason}`."""
    command = [*installer_command(), "--no-deps", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if result.returncode:
        lines = result.stderr.strip().splitlines() or [f"exit status {result.returncode}"]
        reason = next((line for line in lines if line.lower().startswith("error")), lines[-1])
        raise KieError(failure.format(reason=reason))


def install_wheel(wheel: Path) -> None:
    run_installer(
        ["--no-index", str(wheel)],
        "Installing failed ({reason}). Use a virtual environment that you can write to, or write a "
        "wheel with --output DIR.",
    )
