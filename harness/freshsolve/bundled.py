"""Where the shipped specs, prompts, schemas and audits are."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package; a checkout keeps them at its root.
ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent.parent

SPECS = ROOT / "spec"
PROMPTS = SPECS / "prompts"
SCHEMAS = SPECS / "schemas"
AUDITS = ROOT / "audits"


@cache  # every request asks
def prompt(name: str) -> Path:
    return PROMPTS / f"{name}.j2"
