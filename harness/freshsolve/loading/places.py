"""Where in a spec something is wrong."""

from collections.abc import Iterator

Keys = tuple[str | int, ...]  # from the top of the spec down
Conflicts = Iterator[tuple[Keys, str]]  # each with its message
