"""What the benchmarks that read any profiles have in common."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from validation import reports
from validation.programs import ROOT


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    made.add_argument("profiles", type=Path, nargs="+")
    made.add_argument("--build", type=Path, default=ROOT / "build", help="or a bundle")
    made.add_argument("--gpu", help="predict with this calibration, not the profiles' own")
    made.add_argument("--least-us", type=float, default=20, help="leave out shorter launches")
    made.add_argument("--worst", type=int, default=0, metavar="N", help="list the N worst")
    return made


def each_report(options: argparse.Namespace) -> Iterator[tuple[Path, reports.Json]]:
    card = ["--gpu", options.gpu] if options.gpu else []
    for path in options.profiles:
        yield path, reports.report(options.build / "bin/warpgauge", path, *card)
