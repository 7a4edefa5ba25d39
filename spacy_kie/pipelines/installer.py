"""Install a wheel into the running Python's environment."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from ..errors import KieError


def installer_command() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install", "--force-reinstall"]
    if uv := os.environ.get("UV") or shutil.which("uv"):  # `uv run` names itself in UV
        return [uv, "pip", "install", "--reinstall", "--python", sys.executable]
    raise KieError("Found neither pip nor uv. Install one, or write a wheel with --output DIR.")


def install_wheel(command: list[str], wheel: Path) -> None:
    arguments = [*command, "--no-deps", "--no-index", str(wheel)]
    result = subprocess.run(arguments, capture_output=True, text=True, errors="replace")
    if result.returncode:
        lines = result.stderr.strip().splitlines() or [f"exit status {result.returncode}"]
        reason = next((line for line in lines if line.lower().startswith("error")), lines[-1])
        raise KieError(
            f"Installing failed ({reason}). Use a virtual environment that you can write to, or "
            "write a wheel with --output DIR."
        )
