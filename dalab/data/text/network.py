"""A pretrained sentence model in ONNX format, as a function from sentences to vectors."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from dalab.data.matrices import Array
from dalab.errors import InputError
from dalab.runtime.cache import shelf
from dalab.runtime.parallel import map_each

MAX_TOKENS = 256
BATCH, STEP = 16, 256  # sentences in one call of the model, and between reports of progress
OR_WORDS = 'For TF-IDF, which needs no download, choose "words" (text_model=).'


def has_extra() -> bool:
    return all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


@dataclass(frozen=True)
class SentenceModel:
    name: str  # on Hugging Face, or a folder

    def __call__(self, texts: Sequence[str], progress: Callable[[int, int], object]) -> Array:
        """Vectors of length 1. Each is cached under its sentence and the model's name."""
        keys = [f"sentence {xxhash.xxh3_128_hexdigest(t.encode())} {self.name}" for t in texts]
        with shelf() as stored:
            found = {i: content for i, key in enumerate(keys) if (content := stored.read(key))}
            # Sentences of like length need little padding.
            waiting = sorted(set(range(len(keys))) - found.keys(), key=lambda i: (len(texts[i]), i))
            for start in range(0, len(waiting), STEP):
                progress(len(found), len(keys))
                rows = waiting[start : start + STEP]
                own = [texts[i] for i in rows]
                batches = [own[i : i + BATCH] for i in range(0, len(own), BATCH)]
                vectors = np.concatenate(map_each(network(self.name), batches))
                for i, vector in zip(rows, vectors, strict=True):
                    found[i] = vector.tobytes()
                    stored.write(keys[i], found[i])
        return np.stack([np.frombuffer(found[i], np.float32) for i in range(len(keys))])


def _file(model: str, *names: str) -> str | None:
    """The first of those files that the model has."""
    from huggingface_hub import hf_hub_download

    if Path(model).is_dir():
        return next((str(path) for name in names if (path := Path(model, name)).is_file()), None)
    for name in names:
        try:
            return hf_hub_download(model, name)
        except Exception:  # the hub's client has no common base for its errors
            continue
    return None


@cache
def network(model: str) -> Callable[[Sequence[str]], Array]:
    if not has_extra():
        raise InputError(
            f'{model} needs the text extra. In dalab\'s folder, run: pip install ".[text]" '
            f"(or: uv sync --extra text). {OR_WORDS}"
        )
    import onnxruntime
    from tokenizers import Tokenizer

    weights = _file(model, "onnx/model.onnx", "model.onnx")
    if not weights or not (vocabulary := _file(model, "tokenizer.json")):
        raise InputError(
            f"Could not get the text model {model}. Check its name and the connection to Hugging "
            f"Face. It needs the files onnx/model.onnx and tokenizer.json. {OR_WORDS}"
        )
    pooling = _file(model, "1_Pooling/config.json")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each batch gets a core
    unusable = f"{model} cannot turn sentences into features"
    try:
        first_token = pooling and json.loads(Path(pooling).read_bytes())["pooling_mode_cls_token"]
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        # Padded and cut below, as tokenizers 0.23 and 1.0 share no call for that.
        setup = json.loads(Path(vocabulary).read_bytes()) | {"truncation": None, "padding": None}
        tokenizer: Any = Tokenizer.from_str(json.dumps(setup))
        tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
    except Exception as error:  # both libraries raise it as it is
        raise InputError(f"{unusable}: {error}") from error

    def embed(texts: Sequence[str]) -> Array:
        tokens = [list(tokenizer.encode(text).ids) for text in texts]
        tokens = [own[:-1][: MAX_TOKENS - 1] + own[-1:] for own in tokens]  # the end mark stays
        ids, mask = np.zeros((2, len(tokens), max(map(len, tokens))), np.int64)
        for i, own in enumerate(tokens):
            ids[i, : len(own)], mask[i, : len(own)] = own, 1
        known = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        try:
            output = session.run(None, {i.name: known[i.name] for i in session.get_inputs()})[0]
        except Exception as error:
            raise InputError(f"{unusable}: {error}") from error
        if output.ndim == 3:  # a vector for each token
            output = output[:, 0] if first_token else (output * mask[..., None]).sum(1)
        return (output / np.linalg.norm(output, axis=1, keepdims=True)).astype(np.float32)

    return embed
