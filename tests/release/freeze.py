#!/usr/bin/env python3
"""Freezes what a build accepts and writes, as the promises of its release."""

import argparse
import json
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

from outputs import RELEASES, SUMS, csv_rows, document, kind_of, objects, sums

COMMANDS = ("calibrate", "profile", "prove", "report", "diff", "tune", "doctor")
DOCUMENTS = ("json", "diff", "tune", "sarif", "timeline")
OPTION = re.compile(r"^ +(?:(-.), )?(--[a-z-]+)(?: (\S+))?", re.MULTILINE)


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def flags_of(program: Path, command: str) -> list[str]:
    """Each spelling in the help, with each of its named values or else a likely one."""

    def accepts(flag: str) -> bool:
        result = subprocess.run([program, command, flag, "--help"], capture_output=True)
        return result.returncode == 0

    def usable(name: str, values: list[str]) -> list[str]:
        return [value for value in dict.fromkeys(values) if accepts(f"{name}={value}")]

    text = output_of(program, command, "--help")
    flags = []
    for short, name, placeholder in OPTION.findall(text):
        if not placeholder:
            flags += [name, short]
            continue
        words = re.findall(r"\b[a-z]+\b(?!:)", text if name == "--format" else placeholder)
        for value in usable(name, words) or usable(name, ["1", ".", "n=1"])[:1]:
            flags += [f"{name}={value}", short and short + value]
    return [flag for flag in flags if flag]


def member_kind(values: list[Any]) -> str:
    kinds = {kind_of(value) for value in values} - {"null"}
    return kinds.pop() if len(kinds) == 1 else "any"


def outline_of(whole: Any) -> dict[str, str]:
    """For each path, the members that all objects there have."""
    found = defaultdict(list)
    for path, item in objects(whole):
        found[path].append(item)
    return {
        path: " ".join(
            f"{key}:{member_kind([item[key] for item in items])}"
            for key in items[0]
            if all(key in item for item in items)
        )
        for path, items in found.items()
    }


def views_of(profile: Path) -> dict[str, str]:
    query = """SELECT view.name, group_concat(member.name, ' ')
               FROM sqlite_master AS view, pragma_table_info(view.name) AS member
               WHERE view.type = 'view' GROUP BY view.name"""
    with closing(sqlite3.connect(profile)) as db:
        return dict(db.execute(query))


def fill(folder: Path, build: Path, recorded: Path, measured: Path) -> None:
    program = build / "bin/warpgauge"
    profile = shutil.copyfile(recorded, folder / "lbm.wgp")
    store = shutil.copyfile(measured, folder / "calibration.db")
    digest = output_of(build / "tests/release/release_digest", profile, store)
    (folder / "digest.txt").write_text(digest)
    promises = {
        "flags": {command: " ".join(flags_of(program, command)) for command in COMMANDS},
        "csv": ",".join(csv_rows(program)[0]),
        "views": views_of(profile),
        "documents": {name: outline_of(document(program, name, profile)) for name in DOCUMENTS},
    }
    (folder / "promises.json").write_text(json.dumps(promises, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a finished build, with its tests")
    parser.add_argument("profile", type=Path, help="the lbm.wgp that scripts/demo left on an H100")
    parser.add_argument("store", type=Path, help="the calibration store of that run")
    options = parser.parse_args()
    try:
        release = RELEASES / output_of(options.build / "bin/warpgauge", "--version").split()[1]
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, release.name)
            folder.mkdir()
            fill(folder, options.build, options.profile, options.store)
            shutil.copytree(folder, release)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Nothing was frozen: {error}")
    with SUMS.open("a") as file:
        print(*sums(release), sep="\n", file=file)


if __name__ == "__main__":
    main()
