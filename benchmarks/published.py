"""Published models on our NumPy layers, beside transformers. Both compute in float32."""

import subprocess
import sys
from functools import partial

import numpy as np
import torch
from timing import race

from mlp_course import data, pretrained


def reference(kind: str, source: str) -> torch.nn.Module:
    import transformers

    transformers.logging.disable_progress_bar()
    folder = pretrained.locate(source)["config.json"].parent
    return getattr(transformers, kind).from_pretrained(folder, dtype=torch.float32)


def smollm2() -> None:
    ours, theirs = (
        pretrained.load_scratch(pretrained.SMOLLM2),
        reference("AutoModelForCausalLM", pretrained.SMOLLM2),
    )
    plays = data.load_text()
    ids = pretrained.Tokenizer(pretrained.SMOLLM2)([plays.vocabulary.decode(plays.train[:4000])])
    for length in (20, 500):
        prompt, options = ids[:, :length], {"do_sample": False, "min_new_tokens": 64}
        jobs = {
            "NumPy": partial(ours.generate, prompt[0], 64, temperature=0),
            "transformers": partial(
                theirs.generate, torch.tensor(prompt), max_new_tokens=64, **options
            ),
        }
        race(f"SmolLM2: 64 tokens after a prompt of {length}", jobs)


def batches() -> dict[str, np.ndarray]:
    tokenizer, sentences = pretrained.Tokenizer(), data.load_tagged().train.words
    pages = [sum(sentences[i : i + 40], []) for i in range(0, 320, 40)]
    return {
        "one sentence": tokenizer(sentences[:1]),
        "64 sentences": tokenizer(sentences[:64]),
        "8 texts of 256 tokens": tokenizer(pages, max_len=256),
    }


def encode(model: torch.nn.Module, ids: np.ndarray) -> None:
    with torch.inference_mode():
        model(torch.tensor(ids), torch.tensor(ids != 0))


def minilm() -> None:
    ours, theirs = pretrained.load_scratch(), reference("AutoModel", pretrained.MINILM)
    for name, ids in batches().items():
        jobs = {"NumPy": partial(ours, ids), "transformers": partial(encode, theirs, ids)}
        race(f"MiniLM: {name}, shape {ids.shape}", jobs, rounds=7)


def memory() -> None:
    """Each in a process of its own, whose peak Linux reports in /proc."""
    ids = "ids = np.ones((8, 256), int)"
    programs = {
        "MiniLM in NumPy": f"{ids}; pretrained.load_scratch()(ids)",
        "MiniLM in transformers": f"import published as p; {ids}; "
        "p.encode(p.reference('AutoModel', pretrained.MINILM), ids)",
        "SmolLM2 in NumPy": "pretrained.load_scratch(pretrained.SMOLLM2).generate([9] * 20, 20)",
        "SmolLM2 in transformers": "import published as p; "
        "p.reference('AutoModelForCausalLM', pretrained.SMOLLM2)"
        ".generate(p.torch.full((1, 20), 9), max_new_tokens=20)",
    }
    start = "import numpy as np; from mlp_course import pretrained"
    peak = "print(next(l.split()[1] for l in open('/proc/self/status') if 'VmHWM' in l))"
    for name, program in programs.items():
        printed = subprocess.check_output(
            [sys.executable, "-c", f"{start}; {program}; {peak}"], cwd=sys.path[0]
        )
        print(f"{name}: peak {int(printed) / 1e3:.0f} MB")


if __name__ == "__main__":
    for section in sys.argv[1:] or ["smollm2", "minilm", "memory"]:
        {"smollm2": smollm2, "minilm": minilm, "memory": memory}[section]()
