"""The paper's AF-BERT: a BERT model fine-tuned on the names. Needs the `bert` extra."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from clustering.a2snmf.words import WordWeights
from clustering.text import tokens

DEFAULT_BERT = "google-bert/bert-base-uncased"
# Higher layers hold more of a word's grammar and less of its topic, and cluster worse.
_LAYERS = 2
_BATCH = 32
_EPOCHS = 3
_MAX_TOKENS = 64
_MASKED_SHARE = 0.15
_CENTRE_SAMPLE = 512


class FineTunedBert:
    """Learns to fill in masked words of `texts`, for `max_steps` batches or three epochs.

    `model` is a hub name or a folder; only its lowest layers are kept. A GPU is used if there is one.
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
            from transformers import AutoModelForMaskedLM, AutoTokenizer
        except ImportError as error:
            raise ValueError(
                "The bert affinity needs PyTorch and transformers: install the `bert` extra."
            ) from error
        self._weigh, random = weigh or WordWeights(texts), np.random.default_rng(seed)
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            try:
                self._tokenizer = AutoTokenizer.from_pretrained(model)
                self._model = AutoModelForMaskedLM.from_pretrained(model, use_safetensors=True)
            except (OSError, ValueError) as error:
                raise ValueError(
                    f"{model!r} could not be loaded as a BERT model ({type(error).__name__}): set "
                    "the encoder to the hub name or folder of one, with safetensors weights."
                ) from error
            self._keep_lowest_layers()
            self._model.to("cuda" if torch.cuda.is_available() else "cpu")
            self.loss_curve = self._fine_tune(texts, max_steps, random)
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
        self._model.config.num_hidden_layers = min(depth, _LAYERS)

    def _pool(self, texts: Sequence[str]) -> np.ndarray:
        import torch

        vectors = np.empty((len(texts), self._model.config.hidden_size), np.float32)
        with torch.inference_mode(), self._precision():
            for rows in self._batches(texts, np.arange(len(texts))):
                split = [tokens(texts[row]) for row in rows]
                batch, ends = self._tokenise([" ".join(words) for words in split])
                layers = self._model.base_model(**batch, output_hidden_states=True).hidden_states
                states = _mix(layers).float().cpu().numpy()
                for row, words, pieces, at in zip(rows, split, states, ends.numpy(), strict=True):
                    vectors[row] = self._weigh(words) @ _word_vectors(words, pieces, at)
        return vectors

    def _fine_tune(
        self, texts: Sequence[str], max_steps: int, random: np.random.Generator
    ) -> list[float]:
        import torch

        order = np.concatenate([random.permutation(len(texts)) for _ in range(_EPOCHS)])
        batches = self._batches(texts, order[: max_steps * _BATCH])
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


_mix = sum


def _word_vectors(words: Sequence[str], pieces: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Each word's pieces summed to unit length, so that a word in many pieces counts once."""
    owners = np.searchsorted(np.cumsum([len(word) + 1 for word in words]), ends)
    sums = ((owners == np.arange(len(words))[:, None]) & (ends > 0)) @ pieces
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-9)
