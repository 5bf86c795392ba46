"""Find a model's files in a folder, in the Hugging Face cache, or on the hub."""

import os
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The chapters compare their outputs, so they need these very files.
REVISIONS = {
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    SMOLLM2: "12fd25f77366fa6b3b4b768ec3050bf629380bac",
}
FILES = ("config.json", "tokenizer.json", "model.safetensors")
Source = str | os.PathLike[str]


class ModelUnavailableError(OSError):
    """The model, or a library that reads it, cannot be had. The message says what to do."""


def locate(source: Source = MINILM) -> dict[str, Path]:
    """The paths of the three files of a model, given a folder or a name on the Hugging Face hub.

    A model that is in the cache is used without going online. The course's own models are
    fixed at one revision.
    """
    present = all(map(find_spec, ("huggingface_hub", "tokenizers")))
    if not (present and version("tokenizers").startswith("0.")):
        raise ModelUnavailableError(
            'Pretrained models need: pip install huggingface_hub "tokenizers<1"'
        )
    folder = Path(source).expanduser()
    if folder.is_dir():
        if absent := [name for name in FILES if not (folder / name).is_file()]:
            raise ModelUnavailableError(f"{folder} lacks {', '.join(absent)}.")
        return {name: folder / name for name in FILES}
    if not isinstance(source, str) or folder.is_absolute() or source.startswith("."):
        raise ModelUnavailableError(f"There is no folder {folder}.")

    return {name: _from_hub(source, name) for name in FILES}


def _from_hub(source: str, name: str, token: bool | None = None) -> Path:
    from huggingface_hub import get_token, hf_hub_download, try_to_load_from_cache

    revision = REVISIONS.get(source)
    try:
        if isinstance(cached := try_to_load_from_cache(source, name, revision=revision), str):
            return Path(cached)
        return Path(hf_hub_download(source, name, revision=revision, token=token))
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        replies = (getattr(cause, "response", None) for cause in (error, error.__cause__))
        refused = any(getattr(reply, "status_code", None) == 401 for reply in replies)
        if refused and token is None and get_token():
            return _from_hub(source, name, token=False)  # a public model needs no token
        advice = "Check the name and your connection, or set HF_ENDPOINT to a mirror."
        if refused:
            advice = "Check the name. If the model is private, check your saved token or HF_TOKEN."
        raise ModelUnavailableError(
            f"Could not get {name} of {source} ({type(error).__name__}). {advice} Or download "
            f"{', '.join(FILES)} from https://huggingface.co/{source} into a folder, and pass "
            "that folder."
        ) from error
