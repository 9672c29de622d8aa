"""Whether a spec still means the model of a stored run, as far as can be told with no engine and no network."""

import os
import re
from pathlib import Path
from typing import Any

from freshsolve.engines.weights import file_digest, folder_digest, folder_stamp
from freshsolve.errors import InputError
from freshsolve.identity import ModelIdentity, private
from freshsolve.paths import last_part
from freshsolve.spec import Model

# These options of vLLM say where and how fast the model runs, not what it is. Any other option is part of its identity.
_PLACEMENT = (
    "parallel", "distributed", "memory", "max-num", "eager", "prefix-caching", "chunked-prefill", "swap-space",
    "log", "download-dir", "async-scheduling", "api-server-count", "compilation", "block-size", "offload",
)  # fmt: skip


def engine_kind(engine: str) -> str:
    return "server" if engine.startswith("http") else engine


def vllm_options(model: Model) -> dict[str, Any]:
    """By their names on vLLM's command line."""
    return {name.strip("-").replace("_", "-"): value for name, value in model.options.items()}


def shaping_options(model: Model) -> dict[str, Any]:
    shaping = {}
    for name, value in vllm_options(model).items():
        if not any(f"-{word}-" in f"-{name}-" for word in _PLACEMENT):
            names_a_file = os.path.isfile(str(value))  # noqa: PTH113 (pathlib raises on a text too long for a name)
            shaping[name] = file_digest(Path(value)) if names_a_file else value
    return shaping


def check_nothing_ignored(model: Model) -> None:
    """Refuses keys that this engine has no use for. Placement may stay, since a server is already placed."""
    kind = engine_kind(model.engine)
    ignored = {"vllm": {}, "server": shaping_options(model), "transformers": model.options}[kind]
    if ignored:
        remedy = "Start the server with them, and remove them here" if kind == "server" else "Remove them"
        raise InputError(
            f"model.options ({', '.join(ignored)}) are passed only to `engine: vllm`, and would be ignored. {remedy}."
        )
    for key in ("dialect", "provider"):
        if getattr(model, key) and kind != "server":
            raise InputError(f"model.{key} is for a server's URL, and `engine: {kind}` would ignore it. Remove it.")


def checkpoint_stamp(model: Model) -> str | None:
    """While this stands, so does the digest of the model's folder, which takes long to compute."""
    folder = Path(model.name)
    return folder_stamp(folder) if folder.is_dir() and engine_kind(model.engine) != "server" else None


def _options_changed(model: Model, earlier: dict[str, Any], asked: dict[str, Any]) -> bool:
    """A file that an option names may be missing here, as on a reviewer's machine. Then its name must do."""
    now, as_written = shaping_options(model), vllm_options(model)
    as_asked = vllm_options(model.model_copy(update={"options": asked}))
    if now.keys() != earlier.keys():
        return True
    return any(now[name] != earlier[name] and not now[name] == as_written[name] == as_asked.get(name) for name in now)


def _is_another_path(model: Model, earlier: ModelIdentity, asked: dict[str, Any]) -> bool:
    """For a server, of two names that end alike, such as /sft/final and /rl/final. An export has the ending alone."""
    has_digest = isinstance(earlier.facts.get("weights"), str) or earlier.facts.get("file")
    if earlier.engine != "server" or has_digest or model.name == asked["name"]:
        return False
    return asked.get("name_digest") not in (None, private(model.name))


def model_change(model: Model, earlier: ModelIdentity, asked: dict[str, Any], stamp: str | None) -> str | None:
    """How the spec's model differs from a run's, if it does. `asked` is the model section of that run's spec."""
    facts, folder = earlier.facts, Path(model.name)
    from_a_folder = earlier.engine != "server" and "weights" in facts
    if from_a_folder and folder.is_dir():
        if folder_stamp(folder) != stamp and folder_digest(folder) != facts["weights"]:
            return f"the files in {folder} are not those that it used"
    elif from_a_folder:  # as on a reviewer's machine, which does not have the checkpoint
        if folder.name != Path(asked["name"]).name:
            return f"model.name was {asked['name']!r}"
    elif last_part(model.name) != last_part(asked["name"]):
        return f"model.name was {asked['name']!r}"
    if _is_another_path(model, earlier, asked):
        return f"model.name was another path to {asked['name']!r}"
    # Naming the commit or the type that the run arrived at by itself changes nothing.
    is_commit = bool(re.fullmatch("[0-9a-f]{40}", model.revision or ""))
    if model.revision != asked["revision"] and not (is_commit and model.revision == facts.get("revision")):
        return f"model.revision was {asked['revision']!r}"
    if model.dtype not in (asked["dtype"], facts.get("dtype")):
        return f"model.dtype was {asked['dtype']!r}"
    if model.chat_template_kwargs != asked["chat_template_kwargs"]:
        return f"model.chat_template_kwargs was {asked['chat_template_kwargs']!r}"
    if model.provider != asked.get("provider"):
        return f"model.provider was {asked.get('provider')!r}"
    if earlier.engine == "vllm" and _options_changed(model, facts["options"], asked["options"]):
        return f"model.options was {asked['options']!r}"
    return None
