"""A square view of a clip. Cropping, rectifying and resizing are one sampling, on the device."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray, UInt8

from vrdjax.nn import images
from vrdjax.nn.fisheye import Camera
from vrdjax.records.frames import shrunk
from vrdjax.tasks.action.config import ActionConfig, CameraConfig

Canvas = UInt8[Array, "segment frame height width 3"]  # the whole picture, resized by the host
Size = Float[Array, "2"]  # the source's width and height


def canvas_size(config: ActionConfig, stored: tuple[int, int]) -> tuple[int, int]:
    """Just large enough, so that sampling it does not alias."""
    used = config.video.centre * _usual_zoom(config) / (2 if config.camera.rectify else 1)
    return shrunk(stored, config.video.size / used)


def training_view(config: ActionConfig, canvas: Canvas, size: Size, key: PRNGKeyArray) -> Array:
    augment, keys = config.augment, jax.random.split(key, 5)
    zoom = jax.random.uniform(keys[0], minval=augment.crop)
    pictures = _view(config, canvas, size, zoom, jax.random.uniform(keys[1], (2,), minval=-1))
    pictures = images.mirrored(keys[2], pictures, augment.mirror)
    pictures = images.colour_jittered(keys[3], pictures, augment.colour)
    return images.erased(keys[4], pictures, augment.erase)


def inference_view(config: ActionConfig, canvas: Canvas, size: Size, crop: Array) -> Array:
    last = config.inference.crops - 1
    return _view(config, canvas, size, _usual_zoom(config), (2 * crop - last) / max(last, 1))


def source_pixels(
    camera: CameraConfig, points: Float[Array, "... 2"], size: Size
) -> Float[Array, "... 2"]:
    """Of points in a picture, rectified or not, whose short side reaches from -1 to 1."""
    middle, radius = (size - 1) / 2, size.min() / 2
    if not camera.rectify:
        return middle + radius * points
    focal = camera.focal if all(camera.focal) else radius / np.radians(camera.field_of_view / 2)
    lens = Camera(focal, camera.centre if any(camera.centre) else middle, camera.distortion)
    return lens.pixels(points * float(np.tan(np.radians(camera.view / 2))))


def _view(
    config: ActionConfig, canvas: Canvas, size: Size, zoom: Array | float, place: Array
) -> Array:
    """`place` goes from -1 to 1, over the room that the crop has."""
    points = place * (size / size.min() - zoom) + zoom * images.square_grid(config.video.size)
    pixels = source_pixels(config.camera, config.video.centre * points, size)
    scale = jnp.array(canvas.shape[-2:-4:-1]) / size
    return images.sampled(canvas, (pixels + 0.5) * scale - 0.5) / 255


def _usual_zoom(config: ActionConfig) -> float:
    return (1 + config.augment.crop) / 2
