"""A pretrained network, as a function from pictures to features."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from PIL.Image import Image

from dalab.data.matrices import Array
from dalab.errors import InputError, listed


@cache
def network(backbone: str) -> Callable[[Sequence[Image]], Array]:
    """Pictures are resized, cropped and normalised by the model's own image processor."""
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
    logging.set_verbosity_error()  # missing weights are checked below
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
    model = getattr(model, "vision_model", model)  # models like CLIP also have a text encoder
    model = model.float().eval()  # the processor gives single precision, whatever the weights have
    is_masking = model.config.model_type == "vit_mae"
    if is_masking:  # a masked autoencoder drops most patches at random, even in evaluation
        model.config.mask_ratio = 0.0

    def embed(pictures: Sequence[Image]) -> Array:
        pixels = processor(images=list(pictures), return_tensors="pt")["pixel_values"]
        inputs = {"pixel_values": pixels}
        if is_masking:  # it shuffles the patches by sorting this noise
            patches = pixels[0, 0].numel() // model.config.patch_size**2
            inputs["noise"] = torch.arange(float(patches)).expand(len(pixels), -1)
        try:
            with torch.inference_mode():
                output = model(**inputs)
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"{backbone} cannot turn pictures into features: {error}") from error
        pooled = None if untrained else output.get("pooler_output")
        return (
            (output.last_hidden_state[:, 0] if pooled is None else pooled)
            .flatten(1)
            .float()
            .numpy()
        )

    return embed
