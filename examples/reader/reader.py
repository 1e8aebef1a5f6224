"""Find the mean brightness of the frames in frames.h5, each of which is one chunk.

With --by-band it reads bands of rows through all frames, as one does to follow pixels over time. That runs
across the chunks' grain: each band reads every whole chunk again.

    python reader.py --create
    iotrace run -o job.iotrace -- python reader.py
    iotrace check job.iotrace --baseline io-baseline.toml
"""

import argparse

import h5py  # type: ignore[import-untyped]
import numpy as np

FRAMES, SIDE, BAND = 48, 256, 32


def create() -> None:
    frames = np.arange(FRAMES * SIDE * SIDE, dtype="f4").reshape(FRAMES, SIDE, SIDE) % 251
    with h5py.File("frames.h5", "w") as file:
        file.create_dataset("frames", data=frames, chunks=(1, SIDE, SIDE))


def mean(by_band: bool) -> float:
    with h5py.File("frames.h5", "r", rdcc_nbytes=1 << 20) as file:
        frames = file["frames"]
        if by_band:
            means = [frames[:, row : row + BAND].mean() for row in range(0, SIDE, BAND)]
        else:
            means = [frames[frame].mean() for frame in range(FRAMES)]
    return float(np.mean(means))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--create", action="store_true", help="write frames.h5 and stop")
    parser.add_argument("--by-band", action="store_true", help="read across the chunks")
    args = parser.parse_args()
    if args.create:
        create()
    else:
        print(f"mean brightness {mean(args.by_band):.2f}")
