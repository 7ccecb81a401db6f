"""The outputs that scripts read, made from the release's own files, and their outlines."""

import csv
import hashlib
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

RELEASES = Path(__file__).resolve().parent
SUMS = RELEASES / "SHA256SUMS"
# Far quicker to analyse than a release's own profile.
SMALL = RELEASES.parent / "db/fixtures/format1.wgp"
# A built-in calibration needs no new fit, whatever the model has become.
GPU = ["--gpu", "h100"]
JOURNAL = [
    {"warpgauge_tune": 1, "command": ["./solver", "{n}"], "kernels": None},
    {"values": {"n": "1"}, "gpu_us": 400, "launches": 10, "wall_s": 1, "failure": None},
    {"values": {"n": "2"}, "gpu_us": 200, "launches": 10, "wall_s": 1, "failure": None},
]
KINDS = {
    dict: "object",
    list: "list",
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
}


def sums(release: Path) -> list[str]:
    """As sha256sum prints them."""
    return [
        f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {release.name}/{path.name}"
        for path in sorted(release.iterdir())
    ]


def csv_rows(program: Path) -> list[list[str]]:
    text = subprocess.check_output([program, "report", *GPU, "--format=csv", SMALL], text=True)
    return list(csv.reader(text.splitlines()))


def document(program: Path, name: str, profile: Path) -> Any:
    """The JSON of a report, of SARIF, of a timeline, of a diff or of a tuning that resumes."""
    with tempfile.TemporaryDirectory() as folder:
        journal = Path(folder, "runs.jsonl")
        journal.write_text("".join(json.dumps(line) + "\n" for line in JOURNAL))
        tune = ["tune", "-q", "--resume", "--no-explain", "--journal", str(journal), "-p", "n=1,2"]
        arguments = {
            "diff": ["diff", *GPU, "--format", "json", str(SMALL), str(SMALL)],
            "tune": [*tune, "--format", "json", "--", "./solver", "{n}"],
        }.get(name, ["report", *GPU, "--format", name, str(profile if name == "json" else SMALL)])
        return json.loads(subprocess.check_output([program, *arguments]))


def objects(value: Any, path: str = "$") -> Iterator[tuple[str, dict[str, Any]]]:
    """Every object in a document, with its path, such as $.kernels[].findings[]."""
    if isinstance(value, dict):
        yield path, value
        for key, member in value.items():
            yield from objects(member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from objects(item, f"{path}[]")


def kind_of(value: Any) -> str:
    return KINDS.get(type(value), "null")
