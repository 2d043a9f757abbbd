import json

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from clustering import encoders
from clustering.auto.meaning import yardstick_texts
from clustering.encoders import DEFAULT_MODEL, OFFLINE, open_encoder, open_name_encoder
from tests.faults.hub import Hub

TEXTS = ["whole milk", "skimmed milk", "laundry detergent", "牛奶", "very " * 500 + "long"]


@pytest.fixture(scope="module")
def encoder():
    return open_encoder()


def test_unit_vectors_that_carry_meaning(encoder):
    counts = []
    vectors = encoder.encode(TEXTS, counts.append)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    assert sum(counts) == len(TEXTS)
    assert encoder.encode([]).shape == (0, vectors.shape[1])


@pytest.mark.parametrize("opener", [open_encoder, open_name_encoder])
def test_neither_batch_mates_nor_threads_change_a_vector(opener):
    texts = [f"{kind} {size}" for size in ("small", "very large") for kind in yardstick_texts()]
    with threadpool_limits(2):
        together = opener().encode(texts)
    fresh = opener()
    alone = np.vstack([fresh.encode([text]) for text in texts[::25]])
    assert np.array_equal(alone, together[::25])


def test_a_scale_per_token_keeps_the_models_vectors(encoder, monkeypatch):
    monkeypatch.setattr("clustering.quantised._scaled_per_token", lambda weights: weights)
    as_published = open_encoder().encode(TEXTS)
    assert (as_published * encoder.encode(TEXTS)).sum(axis=1).min() > 0.97


def test_a_name_is_the_sum_of_its_words(encoder):
    names, counts = open_name_encoder(), []
    total = encoder.encode(["whole", "milk"]).sum(axis=0)
    assert np.allclose(names.encode(TEXTS, counts.append)[0], total / np.linalg.norm(total))
    assert sum(counts) == len(TEXTS)
    assert names.version != encoder.version
    assert names.encode([]).shape == (0, len(total))


def test_a_fetched_model_opens_without_the_network(encoder, monkeypatch):
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("used the network"))
    assert open_encoder().version == encoder.version


def test_a_folder_is_the_same_encoder(encoder):
    assert open_encoder(str(encoders._fetch(DEFAULT_MODEL))).version == encoder.version


def test_a_failed_fetch_names_the_ways_out(tmp_path):
    with pytest.raises(ValueError, match=r"folder.*offline"):
        open_encoder(str(tmp_path / "missing"))


def test_a_folder_without_a_sound_model_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no model"):
        open_encoder(str(tmp_path))
    (tmp_path / "tokenizer.json").write_text("{}")
    (tmp_path / "model.onnx").write_text("cut short")
    with pytest.raises(ValueError, match="damaged"):
        open_encoder(str(tmp_path))


@pytest.mark.parametrize("texts", [[], ["milk"], TEXTS])
def test_offline_repeats_restores_and_copes_with_unseen_words(texts):
    trained = open_encoder(OFFLINE, texts)
    restored = open_encoder(OFFLINE, state=trained.state)
    later = ["dog food", "dry dog food", "toothpaste", "milk"]
    vectors = restored.encode(later)
    assert restored.version == trained.version == open_encoder(OFFLINE, texts[::-1]).version
    assert np.array_equal(vectors, trained.encode(later))
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3


def test_offline_versions_follow_the_training():
    assert open_encoder(OFFLINE, TEXTS).version != open_encoder(OFFLINE, TEXTS[:2]).version


def test_pooling_is_that_of_sentence_transformers_in_either_spelling(encoder, tmp_path):
    for path in encoders._fetch(DEFAULT_MODEL).iterdir():
        (tmp_path / path.name).symlink_to(path)
    (tmp_path / "1_Pooling").mkdir()

    def pooled(**config):
        (tmp_path / "1_Pooling/config.json").write_text(json.dumps(config))
        return open_encoder(str(tmp_path))

    ids = np.array([encoder._tokenizer.encode(TEXTS[0]).ids])
    given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    states = encoder._session.run(None, given)[0][0]
    new, old = pooled(pooling_mode="cls"), pooled(pooling_mode_cls_token=True)
    both = pooled(pooling_mode=["lasttoken", "max"])
    for opened, wanted in (new, states[0]), (old, states[0]), (both, [*states[-1], *states.max(0)]):
        assert np.allclose(opened.encode(TEXTS[:1])[0], wanted / np.linalg.norm(wanted), atol=1e-5)
    # Only vectors that an earlier version got wrong are made anew.
    assert new.version.endswith("-cls") and not old.version.endswith("-cls")
    with pytest.raises(ValueError, match="median"):
        pooled(pooling_mode="median")


@pytest.mark.parametrize("weights", ["onnx/model.onnx", "model.safetensors"])
def test_cached_pytorch_weights_hide_no_onnx_file(tmp_path, monkeypatch, weights):
    from huggingface_hub import HfApi

    served, kept = tmp_path / ("a" * 40), tmp_path / "cache/models--some--model"
    files = [served / weights, served / "tokenizer.json", kept / "refs/main"]
    for path in (*files, kept / "snapshots" / served.name / "model.safetensors"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(served.name)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(kept.parent))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Hub(served) as hub:
        client = HfApi(hub.address, token=False)
        monkeypatch.setattr("huggingface_hub.hf_hub_download", client.hf_hub_download)
        monkeypatch.setattr("huggingface_hub.list_repo_files", lambda *_, **__: 1 / 0)
        assert not (encoders._fetch("some/model") / "tokenizer.json").exists()
        monkeypatch.setattr("huggingface_hub.list_repo_files", client.list_repo_files)
        assert (encoders._fetch("some/model") / weights).is_file()
    monkeypatch.setattr(encoders, "_download", lambda _: pytest.fail("asked the hub again"))
    assert (encoders._fetch("some/model") / weights).is_file()
