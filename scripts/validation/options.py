"""The options of the scripts that read the recordings."""

import argparse
from pathlib import Path

from .programs import CARDS, RECORDINGS, ROOT
from .results import Recordings


def card_and_file(text: str) -> tuple[str, Path]:
    card, _, path = text.partition("=")
    if not card or not path:
        raise argparse.ArgumentTypeError(f"give CARD=FILE, not '{text}'")
    return card, Path(path)


def add_recording_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--build", type=Path, default=ROOT / "build", help="a build folder, or a bundle")
    add("--folder", type=Path, default=RECORDINGS, help="what scripts/record made")
    add("--cards", nargs="+", default=CARDS, metavar="CARD", help=f"default: {' '.join(CARDS)}")
    add(
        "--calibration",
        type=card_and_file,
        action="append",
        default=[],
        metavar="CARD=FILE",
        help="in place of the card's shipped calibration",
    )


def chosen_recordings(options: argparse.Namespace) -> Recordings:
    return Recordings(options.folder, options.build / "bin/warpgauge", dict(options.calibration))
