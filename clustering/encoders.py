"""Texts to unit vectors: an ONNX model, a sentence-transformers model, or vectors trained here."""

import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from clustering.text import tokens

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
OFFLINE = "offline"

_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
_ONNX_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 128
_BATCH = 512
_PART = 10_000
_MOST_WORDS_KEPT = 100_000
# More would spill out of the processor's cache.
_TOKENS_A_CALL = 256

_POOLING_FLAGS = {
    "cls_token": "cls",
    "max_tokens": "max",
    "mean_tokens": "mean",
    "mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "weightedmean_tokens": "weightedmean",
    "lasttoken": "lasttoken",
}
# From (texts, tokens, width) to (texts, width), as in sentence-transformers.
_POOLINGS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda x: x[:, 0],
    "max": lambda x: x.max(axis=1),
    "mean": lambda x: x.mean(axis=1),
    "mean_sqrt_len_tokens": lambda x: x.sum(axis=1) / np.sqrt(x.shape[1]),
    "weightedmean": lambda x: np.average(x, axis=1, weights=np.arange(1, x.shape[1] + 1)),
    "lasttoken": lambda x: x[:, -1],
}

log = logging.getLogger(__name__)

Progress = Callable[[int], object]


class Encoder(Protocol):
    version: str
    """Changes whenever the vectors would."""
    state: dict[str, np.ndarray]
    """What `open_encoder` needs to restore it; empty for a pretrained model."""

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        """One float32 unit row per text. `progress` gets the size of each finished batch."""


def open_encoder(
    model: str = DEFAULT_MODEL,
    texts: Iterable[str] = (),
    state: Mapping[str, np.ndarray] | None = None,
    seed: int = 0,
) -> Encoder:
    """The encoder in a folder or under a hub name, which is fetched on first use only.

    "offline" trains one on `texts`, or restores it from `state`.
    """
    if model == OFFLINE:
        return _TrainedEncoder(dict(state) if state else _train(sorted(set(texts)), seed))
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _fetch(model)
    if weights := _onnx_file(folder):
        return _OnnxEncoder(folder, weights)
    return _TorchEncoder(folder, model)


def open_name_encoder(
    model: str = DEFAULT_MODEL,
    texts: Iterable[str] = (),
    state: Mapping[str, np.ndarray] | None = None,
    seed: int = 0,
) -> Encoder:
    """As `open_encoder`, for product names, which have few distinct words and little grammar."""
    encoder = open_encoder(model, texts, state, seed)
    return encoder if model == OFFLINE else _WordByWord(encoder)


def _onnx_file(folder: Path) -> Path | None:
    found = (folder / name for name in _ONNX_FILES if (folder / name).is_file())
    return next(found, None) if (folder / "tokenizer.json").is_file() else None


def cached_folder(model: str) -> Path | None:
    """By the cache's documented layout, since the hub's client is slow to import."""
    from huggingface_hub.constants import HF_HUB_CACHE

    kept = Path(HF_HUB_CACHE) / "--".join(["models", *model.split("/")])
    newest = kept / "refs" / "main"
    revision = _REVISIONS.get(model) or (newest.read_text() if newest.is_file() else "main")
    folder = kept / "snapshots" / revision
    is_whole = any((folder / name).is_file() for name in (*_ONNX_FILES, "model.safetensors"))
    return folder if is_whole else None


def _lacks_onnx(snapshot: Path) -> list[Path]:
    """The cache's own way to note that the hub has none of these files."""
    return [snapshot.parents[1] / ".no_exist" / snapshot.name / name for name in _ONNX_FILES]


def _fetch(model: str) -> Path:
    # Another program may have cached the PyTorch weights of a model that has an ONNX file too.
    cached = cached_folder(model)
    if cached and (_onnx_file(cached) or all(map(Path.exists, _lacks_onnx(cached)))):
        return cached
    try:
        return _download(model)
    except Exception as error:  # The hub client raises its own, its HTTP library's and OS errors.
        if cached:
            log.warning("No ONNX file of %s could be fetched, so its cached weights serve.", model)
            return cached
        raise ValueError(
            f"The encoder {model!r} is not a folder and could not be fetched "
            f"({type(error).__name__}): set the encoder to a folder that holds the model, "
            f"or to {OFFLINE!r} to train one on your own names."
        ) from error


def _download(model: str) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files

    revision = _REVISIONS.get(model)
    files = list_repo_files(model, revision=revision)
    onnx = next((name for name in _ONNX_FILES if {name, "tokenizer.json"} <= set(files)), None)
    endings = (".json", ".txt", ".model", *((onnx, f"{onnx}_data") if onnx else (".safetensors",)))
    # One at a time and the weights last, so that finding them means that all is there.
    wanted = [name for name in files if name.endswith(endings)]
    wanted.sort(key=lambda name: name in (onnx, "model.safetensors"))
    paths = [hf_hub_download(model, name, revision=revision) for name in wanted]
    snapshot = Path(paths[-1]).parents[wanted[-1].count("/")]
    for note in [] if onnx else _lacks_onnx(snapshot):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.touch()
    return snapshot


def _pooling_modes(config: Mapping[str, Any]) -> list[str]:
    """Newer sentence-transformers save `pooling_mode`, and older ones a flag for each mode."""
    flagged = [mode for flag, mode in _POOLING_FLAGS.items() if config.get(f"pooling_mode_{flag}")]
    modes = config.get("pooling_mode") or flagged or "mean"
    return [modes] if isinstance(modes, str) else modes


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def _in_batches(
    embed: Callable[[Sequence[str]], np.ndarray],
    texts: Sequence[str],
    progress: Progress | None,
    threads: int = 1,
    size: int = _BATCH,
) -> np.ndarray:
    vectors = np.empty((len(texts), embed(["a"]).shape[1]), np.float32)
    starts = range(0, len(texts), size)
    pool = ThreadPoolExecutor(threads)
    try:
        each = pool.map if threads > 1 else map
        batches = each(embed, (texts[start : start + size] for start in starts))
        for start, batch in zip(starts, batches, strict=True):
            vectors[start : start + size] = batch / np.linalg.norm(batch, axis=1, keepdims=True)
            if progress:
                progress(len(batch))
    finally:
        pool.shutdown(cancel_futures=True)
    return vectors


class _WordByWord:
    """A text is the sum of its words, and each word is encoded once."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._known = encoder, dict[str, np.ndarray]()
        self.version, self.state = f"words-{encoder.version}", encoder.state

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        return _in_batches(self._embed, texts, progress, size=_PART)

    def learn(self, words: Iterable[str]) -> None:
        if len(self._known) > _MOST_WORDS_KEPT:
            self._known.clear()
        # Words of like length make full batches.
        if new := sorted({word for word in words if word not in self._known}, key=len):
            self._known.update(zip(new, self._encoder.encode(new), strict=True))

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        from scipy import sparse

        numbers: dict[str, int] = {}
        split = [text.split()[:_MAX_TOKENS] or [text] for text in texts]
        uses = [numbers.setdefault(word, len(numbers)) for words in split for word in words]
        self.learn(numbers)
        entries = np.ones(len(uses), np.float32), uses, np.cumsum([0, *map(len, split)])
        return sparse.csr_array(entries) @ np.array([self._known[word] for word in numbers])


@contextmanager
def encoding_ahead(encoder: Encoder, texts: Sequence[str]) -> Iterator[None]:
    """While the block runs Python, another core gets these texts' words ready for `encode`."""
    if not isinstance(encoder, _WordByWord):
        yield
        return
    words = dict.fromkeys(word for text in texts for word in text.split()[:_MAX_TOKENS])
    with ThreadPoolExecutor(1) as pool:
        learnt = pool.submit(encoder.learn, list(words)[:_MOST_WORDS_KEPT])
        yield
    learnt.result()


class _OnnxEncoder:
    def __init__(self, folder: Path, weights: Path) -> None:
        from threadpoolctl import threadpool_info
        from tokenizers import Tokenizer

        from clustering.quantised import open_session

        try:
            self._session = open_session(weights)
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # None of the libraries has a narrower base class.
            raise ValueError(f"The encoder in {folder} is damaged: copy it there again.") from error
        self._threads = min((pool["num_threads"] for pool in threadpool_info()), default=1)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._inputs = [node.name for node in self._session.get_inputs()]
        pooling = list(folder.glob("1_Pooling/config.json"))
        config = json.loads(pooling[0].read_bytes()) if pooling else {}
        self._modes = _pooling_modes(config)
        if unknown := [mode for mode in self._modes if mode not in _POOLINGS]:
            raise ValueError(
                f"The encoder in {folder} pools by {unknown[0]!r}, which is unknown here: choose "
                "another encoder."
            )
        data = weights.parent.glob(f"{weights.name}*")
        self.version = f"onnx-{_digest([*sorted(data), folder / 'tokenizer.json', *pooling])}"
        # 0.1.0 knew only these two, so the vectors that it stored for any other must be made anew.
        if self._modes != ["cls" if config.get("pooling_mode_cls_token") else "mean"]:
            self.version += f"-{'-'.join(self._modes)}"
        self.state: dict[str, np.ndarray] = {}

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        return _in_batches(self._embed, texts, progress, self._threads)

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        """Texts of one length go together, so that none is padded."""
        ids = [self._tokenizer.encode(text).ids for text in texts]
        order = sorted(range(len(ids)), key=lambda row: len(ids[row]))
        vectors = []
        for length, rows in groupby((ids[row] for row in order), key=len):
            block, size = np.array(list(rows), np.int64), max(1, _TOKENS_A_CALL // max(1, length))
            vectors += [self._run(block[at : at + size]) for at in range(0, len(block), size)]
        return np.vstack(vectors)[np.argsort(order)]

    def _run(self, ids: np.ndarray) -> np.ndarray:
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        if output.ndim == 2:
            return output
        return np.hstack([_POOLINGS[mode](output) for mode in self._modes])


class _TorchEncoder:
    def __init__(self, folder: Path, model: str) -> None:
        if not (folder / "config.json").is_file() and not (folder / "modules.json").is_file():
            raise ValueError(
                f"There is no model in {folder}: an encoder's folder holds tokenizer.json and "
                "model.onnx, or a sentence-transformers model."
            )
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ValueError(
                f"The encoder {model!r} has no ONNX file: install sentence-transformers to use it."
            ) from error
        self._model = SentenceTransformer(str(folder), device="cpu", local_files_only=True)
        files = [
            path for path in folder.rglob("*") if path.suffix in {".json", ".safetensors", ".bin"}
        ]
        self.version = f"torch-{_digest(sorted(files))}"
        self.state: dict[str, np.ndarray] = {}

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        return _in_batches(self._embed, texts, progress)

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        return self._model.encode(list(texts), batch_size=64, show_progress_bar=False)


_DIMENSIONS = 96


def _train(texts: Sequence[str], seed: int) -> dict[str, np.ndarray]:
    """Skip-gram word vectors, each as long as its word is rare."""
    from gensim.models import Word2Vec

    sentences = list(filter(None, map(tokens, texts)))
    if not sentences:
        return {"words": np.zeros(0, np.uint8), "vectors": np.zeros((0, _DIMENSIONS), np.float32)}
    np.random.default_rng(seed).shuffle(sentences)
    epochs = int(np.clip(500_000 // len(sentences), 5, 40))
    trained = Word2Vec(
        sentences, vector_size=_DIMENSIONS, window=10, min_count=1, sg=1, epochs=epochs,
        workers=1, seed=seed,
    ).wv  # fmt: skip
    counts = np.array([trained.get_vecattr(word, "count") for word in trained.index_to_key])
    vectors = trained.vectors - trained.vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    vectors *= np.log1p(len(sentences) / counts)[:, None] / np.log1p(len(sentences))
    words = np.frombuffer("\n".join(trained.index_to_key).encode(), np.uint8)
    return {"words": words, "vectors": vectors.astype(np.float32)}


class _TrainedEncoder:
    def __init__(self, state: dict[str, np.ndarray]) -> None:
        self.state = state
        words = state["words"].tobytes()
        self._words = dict(zip(words.decode().split(), state["vectors"], strict=True))
        content = words + state["vectors"].tobytes()
        self.version = f"offline-{hashlib.sha256(content).hexdigest()[:16]}"

    def encode(self, texts: Sequence[str], progress: Progress | None = None) -> np.ndarray:
        return _in_batches(self._embed, texts, progress)

    def _embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([sum(map(self._word, tokens(text) or [text])) for text in texts])

    def _word(self, word: str) -> np.ndarray:
        # A fixed random direction keeps names that share an unseen word close together.
        noise = np.frombuffer(hashlib.shake_128(word.encode()).digest(_DIMENSIONS), np.uint8)
        spelling = (noise - 127.5) / np.linalg.norm(noise - 127.5)
        return self._words[word] + 0.1 * spelling if word in self._words else 0.7 * spelling
