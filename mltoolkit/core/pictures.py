"""A picture that is known by its content, and its pixels."""

import hashlib
import io
import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM")  # for some others, Pillow starts a program
_MOST_PIXELS, _MOST_BYTES = 80_000_000, 2**28


@dataclass(frozen=True)
class Picture(os.PathLike[str]):
    """A file or its bytes, with their SHA-256. Pictures of equal content are equal."""

    digest: str
    source: Path | bytes = field(compare=False, repr=False)

    @classmethod
    def of(cls, source: Any) -> Self:
        """Check a path or the bytes of a file. The message of a `ValueError` goes on from "the picture"."""
        if isinstance(source, cls):
            return source
        source = source if isinstance(source, bytes) else Path(source).absolute()
        _decoded(content := _content(source), 1)
        return cls(hashlib.sha256(content).hexdigest(), source)

    def __fspath__(self) -> str:
        return os.fspath(self.source) if isinstance(self.source, Path) else ""

    def pixels(self, size: int) -> np.ndarray:
        """Upright, on white and stretched to a square, as RGB bytes of shape (size, size, 3)."""
        from PIL import Image

        if hashlib.sha256(content := _content(self.source)).hexdigest() != self.digest:
            raise ValueError(
                f"the picture {os.fspath(self)} changed after it was loaded; load the data again"
            )
        image = _decoded(content, 4 * size)
        if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
            grey = np.nan_to_num(np.asarray(image, np.float32))
            low, span = (0, 2**16 - 1) if "16" in image.mode else (grey.min(), np.ptp(grey) or 1)
            image = Image.fromarray(np.rint((grey - low) / span * 255).astype(np.uint8))
        if image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return np.asarray(image.convert("RGB").resize((size, size), Image.Resampling.BICUBIC))


def pictures(sources: Any) -> np.ndarray:
    """An array with a `Picture` for each path or file's bytes."""
    found = np.empty(len(sources), object)
    for row, source in enumerate(sources):
        try:
            found[row] = Picture.of(source)
        except (ValueError, TypeError) as error:
            raise ValueError(f"row {row + 1}: the picture {source!r:.100} {error}") from error
    return found


def _content(source: Path | bytes) -> bytes:
    try:
        if isinstance(source, Path) and not source.is_file():
            raise ValueError(f"is missing: there is no file {source}")
        if (len(source) if isinstance(source, bytes) else source.stat().st_size) > _MOST_BYTES:
            raise ValueError(f"is larger than the limit of {_MOST_BYTES >> 20} MiB")
        return source if isinstance(source, bytes) else source.read_bytes()
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from error


def _decoded(content: bytes, least: int) -> Any:
    """Turned as its EXIF says. A large JPEG is decoded at a fraction of its size, down to `least` pixels."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
        if image.width * image.height > _MOST_PIXELS:
            raise Image.DecompressionBombError
        image.draft(None, (least, least))
        image.load()
        return ImageOps.exif_transpose(image)
    except Image.DecompressionBombError:
        raise ValueError(f"has more than the limit of {_MOST_PIXELS:,} pixels") from None
    except Exception as error:  # each of Pillow's decoders has its own kinds
        raise ValueError(f"is damaged, or in none of the formats {', '.join(_FORMATS)}") from error
