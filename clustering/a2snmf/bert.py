"""The paper's AF-BERT: a BERT model fine-tuned on the names. Needs the `bert` extra."""

import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from clustering.a2snmf.words import WordWeights
from clustering.text import tokens

log = logging.getLogger(__name__)

DEFAULT_BERT = "google-bert/bert-base-uncased"
# Each layer holds more of a word's grammar and less of its topic, and two cost a sixth of twelve.
_LAYERS = 2
_BATCH = 32
_EPOCHS = 3
_MAX_TOKENS = 64
_MASKED_SHARE = 0.15
# Enough texts to find the direction that all of BERT's vectors share.
_CENTRE_SAMPLE = 512


class FineTunedBert:
    """Learns to fill in masked words of `texts`, for `max_steps` batches or three epochs.

    `model` is a hub name or a folder. Its lowest layers are kept, and a word is their sum. A
    sentence model, which cannot fill in words, is kept as it is, and a word is its last layer.
    A GPU is used if there is one.
    """

    def __init__(
        self,
        texts: Sequence[str],
        model: str = DEFAULT_BERT,
        max_steps: int = 50,
        seed: int = 0,
        weigh: WordWeights | None = None,
    ) -> None:
        try:
            import torch
            import transformers  # noqa: F401
        except ImportError as error:
            raise ValueError(
                "The bert affinity needs PyTorch and transformers: install the `bert` extra."
            ) from error
        self._weigh, random = weigh or WordWeights(texts), np.random.default_rng(seed)
        self.loss_curve: list[float] = []
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            self._tokenizer, self._model, self._fills_in = _load(model)
            self._model.to("cuda" if torch.cuda.is_available() else "cpu")
            if self._fills_in:
                self._keep_lowest_layers()
                self.loss_curve = self._fine_tune(texts, max_steps, random)
            else:
                log.warning("%s has no masked-word head, so it is used without fine-tuning.", model)
        sample = random.permutation(len(texts))[:_CENTRE_SAMPLE]
        self._centre = self._pool([texts[row] for row in sample]).mean(axis=0)

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """The weighted mean of each text's word vectors, less what all share, at unit length."""
        return normalize(self._pool(texts) - self._centre)

    def _keep_lowest_layers(self) -> None:
        import torch

        depth = self._model.config.num_hidden_layers
        for part in list(self._model.modules()):
            if isinstance(part, torch.nn.ModuleList) and len(part) == depth:
                del part[_LAYERS:]
                self._model.config.num_hidden_layers = len(part)

    def _pool(self, texts: Sequence[str]) -> np.ndarray:
        import torch

        vectors = np.empty((len(texts), self._model.config.hidden_size), np.float32)
        with torch.no_grad(), self._precision():
            for rows in self._batches(texts, np.arange(len(texts))):
                split = [tokens(texts[row]) for row in rows]
                batch, ends = self._tokenise([" ".join(words) for words in split])
                layers = self._model.base_model(**batch, output_hidden_states=True).hidden_states
                states = sum(layers[:-1] if self._fills_in else (), layers[-1])
                states = states.float().cpu().numpy()
                for row, words, pieces, at in zip(rows, split, states, ends.numpy(), strict=True):
                    vectors[row] = self._weigh(words) @ _word_vectors(words, pieces, at)
        return vectors

    def _fine_tune(
        self, texts: Sequence[str], max_steps: int, random: np.random.Generator
    ) -> list[float]:
        import torch

        order = np.concatenate([random.permutation(len(texts)) for _ in range(_EPOCHS)])
        batches = self._batches(texts, order[: max_steps * _BATCH])
        # The table of word pieces is most of the weights, and a few batches would hardly move it.
        self._model.get_input_embeddings().requires_grad_(False)
        optimiser = torch.optim.AdamW(self._model.parameters(), lr=5e-5, fused=True)
        losses = []
        self._model.train()
        for turn in random.permutation(len(batches)):
            batch, ends = self._tokenise([texts[row] for row in batches[turn]])
            ids = batch["input_ids"]
            drawn = torch.from_numpy(random.random(ids.shape) < _MASKED_SHARE)
            masked = (drawn & (ends > 0)).to(ids.device)
            if not masked.any():
                continue
            batch["input_ids"] = ids.masked_fill(masked, self._tokenizer.mask_token_id)
            with self._precision():
                loss = torch.nn.functional.cross_entropy(self._guess(batch, masked), ids[masked])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            losses.append(loss.item())
        self._model.eval()
        return losses

    def _guess(self, batch: Any, masked: Any) -> Any:
        """Scores over the vocabulary, which are dear, for the masked places only."""
        last_layer = self._model.get_output_embeddings()
        with last_layer.register_forward_pre_hook(lambda _, given: given[0][masked]):
            return self._model(**batch).logits

    def _precision(self) -> Any:
        """bfloat16 is twice as fast on a processor that has it, and far slower on others."""
        import torch

        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
        return torch.autocast("cpu", torch.bfloat16, enabled=native)

    def _batches(self, texts: Sequence[str], rows: np.ndarray) -> list[np.ndarray]:
        """Texts of like length go together, so that little is padded."""
        lengths = [len(self._tokenizer.tokenize(texts[row])) for row in rows]
        rows = rows[np.argsort(lengths, kind="stable")]
        return [rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH)]

    def _tokenise(self, texts: list[str]) -> tuple[Any, Any]:
        """The model's input, and where in its text each piece ends: 0 for marks and padding."""
        batch = self._tokenizer(
            texts,
            padding=True,
            truncation=True,
            max_length=_MAX_TOKENS,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        ends = batch.pop("offset_mapping")[..., 1]
        return batch.to(self._model.device), ends


def _load(model: str) -> tuple[Any, Any, bool]:
    """The tokenizer, the network, and whether it came with a head that fills in masked words."""
    from transformers import AutoModelForMaskedLM, AutoTokenizer
    from transformers import logging as messages

    # Its report on unused weights reads like a fault, and missing ones are dealt with here.
    verbosity = messages.get_verbosity()
    messages.set_verbosity_error()
    try:
        network, loaded = AutoModelForMaskedLM.from_pretrained(
            model, use_safetensors=True, output_loading_info=True
        )
        tokenizer = AutoTokenizer.from_pretrained(model)
        if any(key.startswith(network.base_model_prefix) for key in loaded["missing_keys"]):
            raise ValueError("Some weights are missing.")
    except Exception as error:  # The hub, its HTTP client and safetensors share no base class.
        raise ValueError(
            f"{model!r} could not be loaded as a BERT model ({type(error).__name__}). The first "
            "use of a hub name needs a network; without one, set the encoder to a folder that "
            "holds a BERT model with safetensors weights, or choose another affinity."
        ) from error
    finally:
        messages.set_verbosity(verbosity)
    return tokenizer, network, not loaded["missing_keys"]


def _word_vectors(words: Sequence[str], pieces: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each word's pieces summed to unit length, so that a word in many pieces counts once."""
    owners = np.searchsorted(np.cumsum([len(word) + 1 for word in words]), ends)
    sums = ((owners == np.arange(len(words))[:, None]) & (ends > 0)) @ pieces
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
