"""The paper's AF-BERT: a BERT model fine-tuned on the names. Needs the `bert` extra."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

DEFAULT_BERT = "google-bert/bert-base-uncased"
_BATCH = 32
_EPOCHS = 3
_MAX_TOKENS = 64
_MASKED_SHARE = 0.15


class FineTunedBert:
    """Learns to fill in masked words of `texts`, for `max_steps` batches or three epochs.

    `model` is a hub name or a folder. A GPU is used if there is one.
    """

    def __init__(
        self, texts: Sequence[str], model: str = DEFAULT_BERT, max_steps: int = 300, seed: int = 0
    ) -> None:
        try:
            import torch
            from transformers import AutoModelForMaskedLM, AutoTokenizer
        except ImportError as error:
            raise ValueError(
                "The bert affinity needs PyTorch and transformers: install the `bert` extra."
            ) from error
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
            self._model.to("cuda" if torch.cuda.is_available() else "cpu")
            self.loss_curve = self._fine_tune(texts, max_steps, np.random.default_rng(seed))

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """The mean of each text's contextual word vectors, at unit length."""
        import torch

        vectors = np.empty((len(texts), self._model.config.hidden_size), np.float32)
        by_length = np.argsort([len(text) for text in texts], kind="stable")
        with torch.inference_mode():
            for start in range(0, len(texts), _BATCH):
                rows = by_length[start : start + _BATCH]
                batch, is_word = self._tokenise([texts[row] for row in rows])
                states = self._model.base_model(**batch).last_hidden_state
                vectors[rows] = (states * is_word[..., None]).sum(dim=1).float().cpu().numpy()
        return normalize(vectors)

    def _fine_tune(
        self, texts: Sequence[str], max_steps: int, random: np.random.Generator
    ) -> list[float]:
        import torch

        order = np.concatenate([random.permutation(len(texts)) for _ in range(_EPOCHS)])
        optimiser = torch.optim.AdamW(self._model.parameters(), lr=5e-5, fused=True)
        losses = []
        self._model.train()
        for start in range(0, len(order), _BATCH)[:max_steps]:
            batch, is_word = self._tokenise([texts[row] for row in order[start : start + _BATCH]])
            ids = batch["input_ids"]
            drawn = torch.from_numpy(random.random(ids.shape) < _MASKED_SHARE)
            masked = is_word & drawn.to(ids.device)
            if not masked.any():
                continue
            batch["input_ids"] = ids.masked_fill(masked, self._tokenizer.mask_token_id)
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

    def _tokenise(self, texts: list[str]) -> tuple[Any, Any]:
        batch = self._tokenizer(
            texts,
            padding=True,
            truncation=True,
            max_length=_MAX_TOKENS,
            return_special_tokens_mask=True,
            return_tensors="pt",
        ).to(self._model.device)
        return batch, batch.pop("special_tokens_mask") == 0
