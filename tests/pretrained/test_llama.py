import json

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

from mlp_course import pretrained

PROMPT = (
    "<|im_start|>user\nWhy is the sky blue? Explain in detail.<|im_end|>\n<|im_start|>assistant\n"
)
pytestmark = pytest.mark.pretrained(pretrained.SMOLLM2)


def test_smollm2_matches_transformers():
    from transformers import AutoModelForCausalLM

    folder = pretrained.locate(pretrained.SMOLLM2)["config.json"].parent
    reference = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokenizer = pretrained.Tokenizer(pretrained.SMOLLM2)
    ids = torch.tensor(tokenizer([PROMPT]))
    with torch.no_grad():
        text = reference.generate(ids, max_new_tokens=50, do_sample=False)
        expected, written = reference(text).logits, text[0, ids.shape[1] :].tolist()
        assert len(written) == 50 and "light" in tokenizer.decode(written)
        for load, inputs in [
            (pretrained.load_scratch, text.numpy()),
            (pretrained.load_pytorch, text),
        ]:
            model = load(pretrained.SMOLLM2)
            assert_allclose(model(inputs), expected, rtol=0, atol=1e-3)
            assert model.generate(ids[0], 50, temperature=0) == written


@pytest.fixture
def tiny(tmp_path):
    """A small model with its own output layer, as transformers saves one today."""
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 9, "num_attention_heads": 4, "vocab_size": 20}
    model = LlamaForCausalLM(LlamaConfig(**sizes, num_hidden_layers=2, initializer_range=0.3))
    model.save_pretrained(tmp_path)
    (tmp_path / "tokenizer.json").touch()
    return model


def test_an_untied_model_from_a_folder(tiny, tmp_path):
    ids = np.arange(12)[None]
    expected = tiny(torch.tensor(ids)).logits.detach()
    assert_allclose(pretrained.load_scratch(tmp_path)(ids), expected, atol=1e-4)


@pytest.mark.parametrize(
    "change",
    [
        {"rope_scaling": {"rope_type": "llama3"}},
        {"rope_parameters": {"rope_type": "linear", "factor": 2}},
        {"attention_bias": True},
        {"hidden_act": "gelu"},
        {"head_dim": 8},
        {"model_type": "mistral"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_what_we_cannot_follow_is_refused(change, tiny, tmp_path):
    config = json.loads((tmp_path / "config.json").read_bytes())
    (tmp_path / "config.json").write_bytes(json.dumps(config | change).encode())
    with pytest.raises(ValueError, match=f"has {next(iter(change))}="):
        pretrained.load_scratch(tmp_path)
