#!/usr/bin/env python3
"""Profiles programs that break profilers, on a GPU, and checks output, exit status and report."""

import argparse
import fnmatch
import importlib
import shutil
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from trial import CASES, Skipped, Trial

SKIPPED = 77
FAMILIES = (
    "python",
    "clusters",
    "processes",
    "faults",
    "modes",
    "features",
    "replays",
    "proofs",
    "actions",
    "builds",
    "filters",
    "operations",
    "scaling",
)


def parse_arguments():
    def path(text):
        return Path(text).resolve()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpgauge", type=path, help="the command, as in build/bin/warpgauge")
    parser.add_argument("programs", type=path, help="their folder, as in build/cases/hazards")
    parser.add_argument("cases", nargs="*", default=["*"], help="names or wildcards")
    parser.add_argument("--jobs", type=int, default=6, help="cases at a time")
    parser.add_argument("--keep", type=path, help="leave profiles and logs in this new folder")
    parser.add_argument("--calibration", type=path, help="a store, to predict with")
    return parser.parse_intermixed_args()


def has_hopper_gpu():
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader", "--id=0"]
    if not shutil.which(query[0]):
        return False
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return answer.returncode == 0 and float(answer.stdout) >= 9


def run_case(name, arguments, root):
    """Returns whether the case did not fail."""
    folder = root / name.replace(":", "-")
    trial = Trial(arguments.warpgauge, arguments.programs, folder, arguments.calibration)
    began = time.monotonic()
    try:
        CASES[name][0](trial)
        outcome, detail = "ok", "; ".join(trial.figures)
    except Skipped as reason:
        outcome, detail = "skipped", str(reason)
    except Exception:
        outcome, detail = "FAILED", "\n" + traceback.format_exc(limit=-2)
    sys.stdout.write(f"{outcome:8}{name:24}{time.monotonic() - began:5.1f} s  {detail}\n")
    sys.stdout.flush()
    return outcome != "FAILED"


def main():
    arguments = parse_arguments()
    for family in FAMILIES:
        importlib.import_module(f"cases.{family}")
    names = [name for name in CASES if any(fnmatch.fnmatch(name, p) for p in arguments.cases)]
    if not names:
        sys.exit(f"no such case; there are: {' '.join(CASES)}")
    if not has_hopper_gpu():
        print("skipped: the programs need a GPU of compute capability 9.0 or later")
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        root = arguments.keep or Path(scratch)
        together = [name for name in names if not CASES[name][1]]
        passed = list(pool.map(lambda name: run_case(name, arguments, root), together))
        passed += [run_case(name, arguments, root) for name in names if name not in together]
    print(f"{len(passed)} cases, {passed.count(False)} failed")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
