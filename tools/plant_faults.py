"""Plant one fault at a time in a copy of the package, and see whether its chapter notices.

Usage: python tools/plant_faults.py [PREFIX ...], such as 07 for chapter 7. The default is all.
Listings are not compared, so only a changed result or a failed assertion can catch a fault.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import nbformat

ROOT = Path(__file__).resolve().parent.parent


class Fault(NamedTuple):
    chapter: str
    name: str
    file: str
    old: str
    new: str


# fmt: off
FAULTS = [
    Fault("01", "a wrong slope for tanh", "scratch/activations.py",
          "(1 - self.y**2)", "(1 - self.y)"),
    Fault("02", "an averaged bias gradient", "scratch/linear.py",
          "delta.sum(axis=0", "delta.mean(axis=0"),
    Fault("03", "a block without its activation", "pytorch/mlp.py",
          "self.activation(self.norm(self.linear(x)))", "self.norm(self.linear(x))"),
    Fault("04", "a wrong fan-in", "scratch/initializers.py",
          "math.sqrt(2 / n_in)", "math.sqrt(2 / n_out)"),
    Fault("04", "orthogonal weights without their gain", "scratch/initializers.py",
          "return gain * (", "return ("),
    Fault("05", "dropout without its scale", "scratch/dropout.py",
          "1 / (1 - self.rate)", "1"),
    Fault("05", "best weights that are not copied", "scratch/runner.py",
          "array.copy() for", "array for"),
    Fault("06", "a biased running variance", "scratch/normalization.py",
          "var * (len(x) / (len(x) - 1))", "var"),
    Fault("06", "no gradient through the deviation", "scratch/normalization.py",
          " - through_std)", ")"),
    Fault("07", "no bias correction", "scratch/optimizers.py",
          "(1 - self.beta2**self.t)", "1"),
    Fault("07", "AdamW with an L2 penalty", "scratch/optimizers.py",
          "decoupled = True", "decoupled = False"),
    Fault("08", "a warmup that does not climb", "schedules.py",
          "(step + 1) / (steps + 1)", "1.0"),
    Fault("09", "a checkpoint that forgets the generator", "pytorch/checkpoints.py",
          'torch.set_rng_state(tensors["rng/cpu"])', "pass"),
    Fault("10", "no root of d_k", "scratch/attention.py",
          "q / math.sqrt(q.shape[-1]) @ k.mT", "q @ k.mT"),
    Fault("11", "shared clones", "pytorch/encoder.py",
          "copy.deepcopy(module)", "module"),
    Fault("11", "no gradient along the residual path", "scratch/encoder.py",
          "return grad + self.norm.backward(", "return self.norm.backward("),
    Fault("12", "pre-norm BERT", "_shared/bert_config.py",
          '"norm_first": False', '"norm_first": True'),
    Fault("13", "a gradient checker that passes everything", "scratch/gradcheck.py",
          "if not error <= self.tolerance", "if False"),
    Fault("14", "no gradient through LayerNorm's mean", "scratch/normalization.py",
          "grad - through_mean", "grad"),
    Fault("15", "a linear layer without its bias", "scratch/linear.py",
          "z += self.bias.value", "pass"),
    Fault("16", "no gradient through the root mean square", "scratch/normalization.py",
          "(g - self.x_hat * along_x)", "g"),
    Fault("16", "a rotation that is not undone", "scratch/rotary.py",
          "self.cos, -self.sin", "self.cos, self.sin"),
    Fault("17", "padding that is attended to", "generation.py",
          "if self.pad_id is None:", "if True:"),
    Fault("18", "a cache that restarts the positions", "pytorch/attention.py",
          "self.cache.length if self.cache else 0", "0"),
    Fault("18", "a mask that shows the next token", "sequences.py",
          "(behind >= 0)", "(behind >= -1)"),
]
# fmt: on


def plant(fault: Fault, folder: Path) -> Path:
    """Copy the package with the fault, and the chapter with its listings ignored."""
    shutil.copytree(
        ROOT / "mlp_course", folder / "mlp_course", ignore=shutil.ignore_patterns("__pycache__")
    )
    target = folder / "mlp_course" / fault.file
    source = target.read_text(encoding="utf-8")
    if fault.old not in source:
        raise ValueError(f"{fault.file} no longer holds {fault.old!r}.")
    target.write_text(source.replace(fault.old, fault.new, 1), encoding="utf-8")

    (chapter,) = ROOT.glob(f"notebooks/{fault.chapter}_*.ipynb")
    notebook = nbformat.read(chapter, as_version=4)
    for cell in notebook.cells:
        if any("text/markdown" in output.get("data", {}) for output in cell.get("outputs", [])):
            cell.outputs = [output for output in cell.outputs if "data" not in output]
            cell.source = f"show = solution = lambda *things: None\n{cell.source}"
    nbformat.write(notebook, folder / chapter.name)
    return folder / chapter.name


def catcher(fault: Fault) -> str | None:
    """How the chapter caught the fault. A crash does not count."""
    with tempfile.TemporaryDirectory() as folder:
        notebook = plant(fault, Path(folder))
        report = subprocess.run(
            [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-x", notebook.name],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": folder, "TQDM_DISABLE": "1", "PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        ).stdout
    cell = re.search(r"FAILED \S+::Cell (\d+)", report)
    for sign, how in [
        ("Cell outputs differ", "a changed result"),
        ("AssertionError", "an assertion"),
    ]:
        if cell and sign in report:
            return f"{how} in code cell {int(cell[1]) + 1}"
    return None


def main(prefixes: list[str]) -> int:
    faults = [fault for fault in FAULTS if fault.chapter.startswith(tuple(prefixes or [""]))]
    caught = 0
    for fault in faults:
        how = catcher(fault)
        caught += how is not None
        print(
            f"{fault.chapter} {fault.name}: {f'caught by {how}' if how else 'MISSED'}", flush=True
        )
    print(f"{caught} of {len(faults)} planted faults caught")
    return int(not faults or caught < len(faults))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
