"""A pretrained network, as a function from pictures to features."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from PIL.Image import Image

from dalab.data.matrices import Array
from dalab.errors import InputError, listed


@cache
def network(backbone: str) -> Callable[[Sequence[Image]], Array]:
    """It resizes, crops and scales as its own processor says, and ends in trained weights."""
    try:
        import torch
        from transformers import AutoImageProcessor, AutoModel, logging
    except ImportError:
        raise InputError(
            'Pictures need the images extra. In dalab\'s folder, run: pip install ".[images]" '
            "(or: uv sync --extra images)"
        ) from None
    model: Any
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # its report on the weights is judged below
    try:
        model, loading = AutoModel.from_pretrained(
            backbone, use_safetensors=True, output_loading_info=True, trust_remote_code=False
        )
        processor = AutoImageProcessor.from_pretrained(backbone, trust_remote_code=False)
    except (OSError, ValueError, ImportError) as error:
        raise InputError(f"Could not get {backbone} as a network for pictures: {error}") from error
    finally:
        logging.set_verbosity(verbosity)
    # A classifier's checkpoint may lack the pooler, which would then be new and random each time.
    untrained = sorted(loading["missing_keys"])
    if needed := [key for key in untrained if not key.startswith("pooler.")]:
        raise InputError(f"{backbone} has no trained weights for {listed(needed, 3)}.")
    model = getattr(model, "vision_model", model).eval()  # CLIP's kind has a text half too

    def embed(pictures: Sequence[Image]) -> Array:
        pixels = processor(images=list(pictures), return_tensors="pt")["pixel_values"]
        with torch.inference_mode():
            output = model(pixel_values=pixels)
        pooled = None if untrained else output.get("pooler_output")
        return (
            (output.last_hidden_state[:, 0] if pooled is None else pooled)
            .flatten(1)
            .float()
            .numpy()
        )

    return embed
