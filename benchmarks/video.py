"""From real footage to relations: how fast, and how much is lost by detecting seldom."""

import itertools
import json
import pathlib
from collections.abc import Sequence

from benchmarks.processes import call, in_turns, vrdjax

DETECTORS = "benchmarks.detectors"
FPS, SIZE = 30, (1280, 720)
SURE_SCORE, LASTING_SECONDS = 0.9, 1.0  # of the tracks that the default should keep
AIRCRAFT = "ILSVRC2015_val_00007010"  # a test video of ImageNet-VidVRD, with seven objects


def survey(
    scratch: pathlib.Path, clips: Sequence[pathlib.Path], has_bfloat16: bool, compiled: bool
) -> None:
    """Each clip is played to and fro, at 720p and 30 frames a second. The peers get the first."""
    ten, minute, out = scratch / "ten.mp4", scratch / "minute.mp4", scratch / "relations.csv"
    call(__name__, "loop", clips[0], ten, 10 * FPS)
    peers = ["PyTorch", *["PyTorch, bfloat16"] * has_bfloat16, "ONNX Runtime"]
    peers += [f"{peers[-2]}, compiled"] * compiled
    results = in_turns(*((DETECTORS, "trial", kind, ten) for kind in ["vrdjax", *peers]))
    ours, *theirs = map(min, results)
    print(f"DETR on a frame of 480 x 853: {ours:.3f} s")
    for kind, each in zip(peers, theirs, strict=True):
        print(f"  {kind}: {each:.3f} s; {each / ours:.2f} x", flush=True)

    first, cached = (vrdjax("predict", "--video", ten, "--out", out).seconds for _ in range(2))
    print(f"10 s of {clips[0].name}, whole command: {cached:.1f} s; first run {first:.1f} s")
    for kind in ("PyTorch", "ONNX Runtime"):
        each = call(DETECTORS, "every_second_frame", kind, ten)
        print(f"  {kind}, every second frame: {each:.1f} s; {each / cached:.2f} x", flush=True)

    for clip in clips:
        call(__name__, "loop", clip, minute, 60 * FPS)
        whole = vrdjax("predict", "--video", minute, "--out", out)
        print(
            f"a minute of {clip.name} at 720p: {60 / whole.seconds:.2f} s of video a second, "
            f"in {whole.megabytes:.0f} MB",
            flush=True,
        )


def recall(scratch: pathlib.Path, clips: Sequence[pathlib.Path]) -> None:
    dense, usual = scratch / "dense.json", scratch / "usual.json"
    for clip in clips:
        vrdjax("track", "--video", clip, "--every", 1, "--out", dense)
        vrdjax("track", "--video", clip, "--out", usual)
        share = call(__name__, "kept_share", dense, usual)
        print(f"{clip.name}: the default keeps {share:.1%} of the boxes of --every 1", flush=True)


def aircraft(scratch: pathlib.Path, frames: pathlib.Path, vidvrd: pathlib.Path) -> None:
    folder, encoded = scratch / AIRCRAFT, scratch / f"{AIRCRAFT}.mp4"
    folder.symlink_to(frames)
    call(__name__, "loop", frames, encoded, len(list(frames.iterdir())))
    found, tracks, scores = (scratch / f"{name}.json" for name in ("found", "tracks", "scores"))
    for name, video in [("frames", folder), ("mp4", encoded)]:
        outputs = "--out", found, "--tracks-out", tracks
        vrdjax("predict", "--model", "vidvrd-boxes", "--video", video, *outputs)
        truth = "--annotations", vidvrd, "--split", "test", "--only-predicted"
        vrdjax("evaluate", *truth, "--predictions", found, "--json", scores)
        (own,) = json.loads(tracks.read_text())["results"].values()
        mean = json.loads(scores.read_text())["mAP"]
        print(f"the seven aircraft, from {name}: {len(own)} tracks, mAP {mean:.1f}", flush=True)


def loop(source: str, out: str, count: int) -> None:
    from vrdjax.io.video import VideoFrames
    from vrdjax.io.video_writer import encode

    images = [image for _, image in itertools.islice(VideoFrames(source).frames(), count)]
    to_and_fro = itertools.islice(itertools.cycle(images + images[-2:0:-1]), count)
    with open(out, "wb") as file:
        encode(file, ((k / FPS, image.resize(SIZE)) for k, image in enumerate(to_and_fro)), FPS)


def kept_share(dense: str, usual: str) -> float:
    """Of the boxes of sure, lasting tracks: those that one of the same class meets at IoU 0.5."""
    import numpy as np

    from vrdjax import load
    from vrdjax.geometry import iou, overlap

    (truth,), (found,) = map(load().read_videos, (dense, usual))
    kept = []
    for each in truth.tracklets:
        if each.score >= SURE_SCORE and len(each.boxes) >= LASTING_SECONDS * truth.fps:
            is_kept = np.zeros(truth.frame_count, bool)
            for other in (t for t in found.tracklets if t.category == each.category):
                if span := overlap(each.span, other.span):
                    is_kept[slice(*span)] |= iou(each.boxes_in(*span), other.boxes_in(*span)) >= 0.5
            kept += is_kept[slice(*each.span)].tolist()
    return float(np.mean(kept))
