"""Finding and loading a pretrained network. Only JSON, vocabularies and safetensors are ever read."""

import hashlib
import os
import re
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

MINILM, DINOV2 = "sentence-transformers/all-MiniLM-L6-v2", "facebook/dinov2-small"
_PINNED = {
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    DINOV2: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
}
_WEIGHTS = "model*.safetensors"
_FILES = [_WEIGHTS, "*.json", "*.txt", "*.model"]
_OF_A_FOLDER = "sha256:"


def pin(model: str, revision: str | None) -> tuple[str, str]:
    """A hub's model with its commit, or the absolute path of a folder with the hash of its content."""
    if not all(map(find_spec, ("torch", "transformers"))):
        raise ValueError(
            f'the encoder {model} needs torch and transformers: run `pip install ".[pretrained]"` in your '
            "clone of the toolkit"
        )
    folder = Path(model).expanduser()
    if folder.is_dir():
        files = sorted(path.resolve() for pattern in _FILES for path in folder.glob(pattern))
        found = _content_hash(tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in files))
        if revision not in (None, found):
            raise ValueError(f"the encoder in {folder} has changed: its revision is {found}, not {revision}")
        return str(folder.resolve()), found
    if str(revision).startswith(_OF_A_FOLDER) or not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", model):
        raise ValueError(f"the encoder's folder {model} does not exist")
    revision = str(revision or _PINNED.get(model, "main"))
    is_commit = re.fullmatch("[0-9a-f]{40}", revision)
    return model, revision if is_commit else _fetched(model, revision, "config.json").name


@cache
def _content_hash(files: tuple[tuple[Path, int, int], ...]) -> str:
    digests = []
    for path, *_ in files:
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").digest())
    return _OF_A_FOLDER + hashlib.sha256(b"".join(sorted(digests))).hexdigest()


@cache
def _fetched(model: str, revision: str, *files: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(model, revision=revision, allow_patterns=[*files], ignore_patterns="*/*")
        )
    except Exception as error:  # the hub's client and its HTTP library each have their own kinds
        raise ValueError(f"the encoder {model} is no folder, and cannot be fetched: {error}") from error


@lru_cache(maxsize=2)
def load(model: str, revision: str, takes: str) -> tuple[Any, Path]:
    """The pinned network, on a GPU if torch sees one, and its folder. `takes` names its input."""
    folder = Path(model) if revision.startswith(_OF_A_FOLDER) else _fetched(model, revision, *_FILES)
    if not (files := sorted(folder.glob(_WEIGHTS))):
        raise ValueError(f"the encoder {model} has no model.safetensors; other weights could run code")
    import torch
    import transformers
    from safetensors.torch import load_file

    # A config may name code, other files of weights, and kernels to download. It has no say in any of them.
    try:
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if getattr(config, "quantization_config", None):
            raise ValueError("its weights are quantised")
        network, report = transformers.MODEL_MAPPING[type(config)].from_pretrained(
            None,
            config=config,
            state_dict={name: each for file in files for name, each in load_file(file).items()},
            attn_implementation="eager",
            experts_implementation="eager",
            dtype=torch.float32,
            output_loading_info=True,
        )
    except Exception as error:
        raise ValueError(f"cannot load the encoder {model}, whose own code is never run: {error}") from error
    if absent := sorted(name for name in report["missing_keys"] if "pooler" not in name):
        raise ValueError(f"the encoder {model} lacks the weights of {absent[0]}, which would be random")
    if network.main_input_name != takes:
        raise ValueError(f"the encoder {model} takes {network.main_input_name}, not {takes}; choose another")
    return network.to(torch.accelerator.current_accelerator(check_available=True) or "cpu").eval(), folder


@lru_cache(maxsize=1)
def tokenizer(folder: Path, _revision: str) -> Any:
    from transformers import AutoTokenizer

    # Padding on the left would move a text's positions with its batch.
    loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False, padding_side="right")
    if len(loaded) <= len(loaded.all_special_ids):  # transformers makes one up if its files are absent
        raise ValueError(f"the encoder in {folder} has no tokenizer; save one there")
    loaded.pad_token = loaded.pad_token or loaded.eos_token
    return loaded
