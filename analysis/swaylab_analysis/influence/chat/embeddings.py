"""Sentence embeddings, through the `text` extra."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from swaylab.analyses import Progress
from swaylab.errors import UserError
from swaylab_analysis.arrays import Floats

MODEL = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 384


class Embedder:
    """Making one downloads the model, unless fastembed has it in its cache."""

    def __init__(self, progress: Progress) -> None:
        if find_spec("fastembed") is None:
            raise UserError(
                "Sentence embeddings need the text extra. In swaylab's folder, run "
                "pip install '.[text]', or leave the embeddings option off."
            )
        pool = ThreadPoolExecutor(1)
        loading = pool.submit(_load)
        pool.shutdown(wait=False)
        while wait([loading], timeout=1).not_done:
            progress(f"Loading {MODEL}, a download of 90 MB the first time")
        self._model = loading.result()

    def __call__(self, texts: Sequence[str]) -> Floats:
        """A vector of length 1 for each text."""
        return np.array(list(self._model.embed(texts)), dtype=np.float64)


@cache
def _load() -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(model["model"] != MODEL for model in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            MODEL, PoolingType.MEAN, True, ModelSource(hf=MODEL), DIMENSIONS
        )
    try:
        return TextEmbedding(MODEL)
    except (OSError, ValueError) as error:
        raise UserError(
            f"The embedding model can't be loaded ({error}). The first use needs a connection to "
            "Hugging Face. Try again, or leave the embeddings option off."
        ) from None
