import json
import shutil

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.numpy import load_file, save_file

from mlp_course import pretrained

SENTENCES = [
    "The bank raised its interest rate for the third time this year.",
    "Hello!",
    "Naïve café owners in 北京 don't backpropagate 🙂",
    "",
    "a long one " * 60,
]


@pytest.fixture
def folder(tmp_path):
    for name, path in pretrained.locate().items():
        shutil.copy(path, tmp_path / name)
    return tmp_path


@pytest.mark.pretrained
def test_hidden_states_match_transformers(folder):
    from transformers import AutoModel, PreTrainedTokenizerFast

    reference = AutoModel.from_pretrained(folder)
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]"
    )
    batch = tokenizer(SENTENCES, padding=True, truncation=False, return_tensors="pt")
    ids, real = pretrained.Tokenizer()(SENTENCES), batch["attention_mask"].numpy() == 1
    assert_array_equal(ids, batch["input_ids"])
    assert ids.shape[1] > 128
    net, model = pretrained.load_pytorch(), pretrained.load_scratch(folder)
    for types in (None, ids % 2):
        tensor = None if types is None else torch.tensor(types)
        with torch.no_grad():
            expected = reference(batch["input_ids"], batch["attention_mask"], tensor)[0].numpy()
            for hidden in (net(torch.tensor(ids), types=tensor).numpy(), model(ids, types=types)):
                assert_allclose(hidden[real], expected[real], rtol=0, atol=1e-4)
    with pytest.raises(ValueError, match="513 tokens is longer than max_len=512"):
        model(np.ones((1, 513), int))


@pytest.mark.pretrained
def test_other_architectures_and_damaged_files_are_refused(folder):
    config = json.loads((folder / "config.json").read_bytes())
    for change, message in [
        ({"model_type": "roberta"}, "only 'bert'"),
        ({"num_hidden_layers": 7}, "layer.6"),
    ]:
        (folder / "config.json").write_bytes(json.dumps(config | change).encode())
        with pytest.raises(ValueError, match=message):
            pretrained.load_scratch(folder)
    (folder / "model.safetensors").write_bytes(b"<html>")
    with pytest.raises(ValueError, match="Cannot read"):
        pretrained.load_scratch(folder)


def test_an_unavailable_model_comes_with_advice(tmp_path, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(pretrained.ModelUnavailableError, match="into a folder, and pass that"):
        pretrained.load_scratch()
    with pytest.raises(pretrained.ModelUnavailableError, match="lacks config.json"):
        pretrained.Tokenizer(tmp_path)


def test_an_unsupported_tokenizers_library_comes_with_advice(monkeypatch):
    monkeypatch.setattr("mlp_course.pretrained.files.version", lambda name: "1.0.1")
    with pytest.raises(pretrained.ModelUnavailableError, match="tokenizers<1"):
        pretrained.locate()


@pytest.mark.pretrained
def test_the_tokenizer_says_what_is_padding(folder):
    """As in the multilingual MiniLM: the configuration says 0, which is really a token in use."""
    sentences, (first, pad) = SENTENCES[:2], ("[CLS]", "[PAD]")
    ids = pretrained.Tokenizer()(sentences)
    expected = pretrained.load_scratch()(ids)
    swapped = np.arange(30_522)
    swapped[[0, 101]] = 101, 0
    spec = json.loads((folder / "tokenizer.json").read_bytes())
    spec["model"]["vocab"] |= {first: 0, pad: 101}
    for token in spec["added_tokens"]:
        token["id"] = int(swapped[token["id"]])
    spec["post_processor"]["special_tokens"][first]["ids"], spec["padding"]["pad_id"] = [0], 101
    (folder / "tokenizer.json").write_bytes(json.dumps(spec).encode())
    weights = load_file(folder / "model.safetensors")
    weights[name] = weights[name := "embeddings.word_embeddings.weight"][swapped]
    save_file(weights, folder / "model.safetensors")

    tokenizer = pretrained.Tokenizer(folder)
    assert tokenizer.pad_id == 101
    assert_array_equal(ids := tokenizer(sentences), swapped[pretrained.Tokenizer()(sentences)])
    assert_allclose(pretrained.load_scratch(folder)(ids), expected, atol=1e-5)
    with torch.no_grad():
        assert_allclose(pretrained.load_pytorch(folder)(torch.tensor(ids)), expected, atol=1e-4)


@pytest.mark.pretrained
def test_truncation_and_the_word_of_each_piece():
    tokenizer = pretrained.Tokenizer()
    cut = tokenizer(SENTENCES, max_len=6)
    assert cut.shape == (5, 6) and cut[0, -1] == 102 and tokenizer(SENTENCES).shape[1] > 128
    batch = tokenizer.encode([["Backpropagation", "isn't", "magic"], ["Hi"]])
    assert_array_equal(batch.words[0], [-1, 0, 0, 0, 0, 1, 1, 1, 2, -1])
    assert_array_equal(batch.real.sum(axis=1), [10, 3])
    labels = batch.labels([[7, 8, 9], [5]])
    assert_array_equal(np.argwhere(labels != -100), [[0, 1], [0, 5], [0, 8], [1, 1]])
    assert_array_equal(labels[labels != -100], [7, 8, 9, 5])
    with pytest.raises(ValueError, match="more words than its 2 labels"):
        batch.labels([[7, 8], [5]])
    with pytest.raises(ValueError, match="all be texts, or all be lists"):
        tokenizer(["one", 2])
