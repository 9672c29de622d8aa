"""Names that may be published."""

from pathlib import PureWindowsPath


def last_part(path: str) -> str:
    """A path may name somebody's home folder. A Hub id, which has one slash and no root, stays whole."""
    is_path = path.startswith(("/", "~", ".")) or "\\" in path or path.count("/") > 1
    return PureWindowsPath(path).name if is_path else path


def same_model(name: str, other: str) -> bool:
    """By the last part of each name, since one tool records a provider or an owner and another does not."""
    return PureWindowsPath(name).name == PureWindowsPath(other).name
