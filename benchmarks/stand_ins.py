"""Small data sets in the layouts that `prepare` reads: `python -m benchmarks.stand_ins`."""

import argparse
import json
import pathlib
from collections.abc import Collection, Iterable

import av
import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from vrdjax.io.video import VideoFrames

LENS_DEGREES, PICTURE_DEGREES = 120, 110  # across the fisheye picture, and across the plain one
COLOURS = {
    "red": (220, 40, 40),
    "green": (40, 190, 60),
    "blue": (50, 80, 230),
    "yellow": (230, 220, 50),
}
CORNERS = {
    "top left": (16, 16),
    "top right": (48, 16),
    "bottom left": (16, 48),
    "bottom right": (48, 48),
}
HEADER = "record_id vid_filename q_body q_type option0 option1 option2 option3 answer".split()


def write_video(path: pathlib.Path, frames: Iterable[np.ndarray]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 25, {"crf": "12", "preset": "ultrafast"})
        for number, pixels in enumerate(frames):
            if not number:
                stream.height, stream.width = pixels.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())


def through_fisheye(pixels: np.ndarray, size: int = 96) -> np.ndarray:
    """A square picture, as an equidistant lens sees it."""
    offsets = np.indices((size, size)) - (size - 1) / 2
    radius = np.hypot(*offsets)
    reach = np.tan(radius / size * np.radians(LENS_DEGREES)) / np.tan(
        np.radians(PICTURE_DEGREES / 2)
    )
    places = (offsets / radius * reach + 1) * len(pixels) / 2 - 0.5
    return np.dstack(
        [ndimage.map_coordinates(each, places, order=1) for each in pixels.transpose(2, 0, 1)]
    )


def weizmann_actions(
    source: pathlib.Path, out: pathlib.Path, held_out: Collection[int], warp: bool
) -> None:
    """`source` has ACTION/personN.mp4."""
    for file in sorted(source.glob("*/person*.mp4")):
        frames = (np.asarray(image) for _, image in VideoFrames(file).frames())
        split = "test" if int(file.stem[-1]) in held_out else "train"
        write_video(
            out / split / file.relative_to(source), map(through_fisheye, frames) if warp else frames
        )


def weizmann_people(source: pathlib.Path, out: pathlib.Path, held_out: Collection[int]) -> None:
    """Each clip is a camera, so a query must be found in the person's other clips."""
    for camera, action in enumerate(["bend", "wave1", "wave2"], 1):  # in `jack`, clothes differ
        for file in sorted((source / action).glob("person*.mp4")):
            person = int(file.stem[-1])
            for number, image in VideoFrames(file).frames(2):
                tested = "bounding_box_test" if number % 10 else "query"
                folder = out / (tested if person in held_out else "bounding_box_train")
                folder.mkdir(parents=True, exist_ok=True)
                image.save(folder / f"{person + 1:04d}_c{camera}s1_{number:06d}_00.png")


def questions(out: pathlib.Path, count: int) -> None:
    """A disc that changes colour and corner halfway. The words give nothing away."""
    rng = np.random.default_rng(0)
    for split, videos in [("train", count), ("test", count // 4), ("validation", count // 4)]:
        rows: list[list[object]] = [HEADER]
        for name in (f"{split}{number}.mp4" for number in range(videos)):
            halves = {
                when: (rng.choice([*COLOURS]), rng.choice([*CORNERS])) for when in ("start", "end")
            }
            write_video(
                out / "videos" / name, [f for half in halves.values() for f in _disc(*half, rng)]
            )
            for when, (colour, corner) in halves.items():
                for text, kind, choices, truth in [
                    (f"What colour is the disc at the {when}?", "U", COLOURS, colour),
                    (f"Where is the disc at the {when}?", "A", CORNERS, corner),
                ]:
                    options = rng.permutation([*choices]).tolist()
                    rows.append([len(rows), name, text, kind, *options, options.index(truth)])
        (out / f"{split}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def _disc(colour: str, corner: str, rng: np.random.Generator) -> Iterable[np.ndarray]:
    grey, radius = int(rng.integers(60, 140)), rng.uniform(7, 12)
    for _ in range(4):
        image = Image.new("RGB", (64, 64), (grey,) * 3)
        ImageDraw.Draw(image).circle(
            tuple(CORNERS[corner] + rng.uniform(-4, 4, 2)), radius, COLOURS[colour]
        )
        yield np.asarray(image)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.stand_ins")
    parser.add_argument("kind", choices=("actions", "fisheye", "people", "questions"))
    parser.add_argument("--out", required=True, type=pathlib.Path)
    parser.add_argument("--weizmann", type=pathlib.Path, metavar="DIR", help="ACTION/personN.mp4")
    parser.add_argument("--held-out", type=int, nargs="+", default=[5, 6, 7, 8], metavar="PERSON")
    arguments = parser.parse_args()
    if arguments.out.exists():
        parser.error(f"{arguments.out} already exists")
    if arguments.kind == "questions":
        questions(arguments.out, 400)
    elif not (arguments.weizmann and any(arguments.weizmann.glob("*/person*.mp4"))):
        parser.error("give --weizmann DIR, which holds ACTION/personN.mp4")
    elif arguments.kind == "people":
        weizmann_people(arguments.weizmann, arguments.out, arguments.held_out)
    else:
        weizmann_actions(
            arguments.weizmann, arguments.out, arguments.held_out, arguments.kind == "fisheye"
        )


if __name__ == "__main__":
    main()
