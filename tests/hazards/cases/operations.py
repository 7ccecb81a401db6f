"""Copies, memsets and waits, and the lines that they and the launches are called from."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

from cases.python import script
from trial import SOURCES, case, mentions

MIB = 1 << 20
OPERATIONS = """
    SELECT kind, api, bytes, pageable, unchanged, nvtx_range, file, line FROM operation
    JOIN call_site ON call_site.id = call_site WHERE kind != 'pause' ORDER BY start_ns"""
LAUNCHES = "SELECT api, file, line FROM class JOIN call_site ON call_site.id = call_site"


def query(trial, text):
    with closing(sqlite3.connect(trial.folder / "run.wgp")) as profile:
        return profile.execute(text).fetchall()


def by_word(rows, source):
    """Groups rows by the word that ends their line, which their last two columns give."""
    lines = (SOURCES / source).read_text().splitlines()
    groups = {}
    for *rest, file, line in rows:
        word = lines[line - 1].split()[-1] if Path(file or "").name == source else None
        groups.setdefault(word, []).append(tuple(rest))
    return groups


@case()
def operations(trial):
    trial.compare(trial.program("operations"))
    found = by_word(query(trial, OPERATIONS), "operations.cu")
    expected = {
        "symbol": [("copy to device", "cudaMemcpyToSymbol", 4, 1, 0, None)],
        "upload": [
            ("copy to device", "cudaMemcpy", 4 * MIB, 1, same, "step") for same in [0, 1, 1] * 2
        ],
        "device-wait": [("wait", "cudaDeviceSynchronize", None, 0, 0, "step")] * 6,
        "download": [("copy to host", "cudaMemcpy", 4 * MIB, 0, 0, "step")] * 6,
        "queued": [("copy to device", "cudaMemcpyAsync", 4 * MIB, 0, 0, None)] * 2,
        "memset": [("memset", "cudaMemsetAsync", 4096, 0, 0, None)],
        "event-wait": [("wait", "cudaEventSynchronize", None, 0, 0, None)],
        "plane": [("copy on device", "cudaMemcpy2DAsync", 128 * 64, 0, 0, None)],
        "stream-wait": [("wait", "cudaStreamSynchronize", None, 0, 0, None)],
        "graph": [
            ("copy to device", "cudaGraphLaunch", 2 * MIB, 0, 0, None),
            ("copy to host", "cudaGraphLaunch", MIB, 0, 0, None),
        ]
        * 3,
    }
    for word, rows in expected.items():
        assert found.get(word) == rows, (word, found.get(word))
    assert len(found["misnamed"]) == 1 and found["thrust"] and None not in found, found
    launches = by_word(query(trial, LAUNCHES), "operations.cu")
    assert {"plain", "template", "graph", "thrust"} <= launches.keys(), launches


@case()
def operations_in_range(trial):
    """The program sleeps for 100 ms between the ranges."""
    trial.compare(trial.program("operations"), "--nvtx-include", "step/")
    found = by_word(query(trial, OPERATIONS), "operations.cu")
    assert found.keys() == {"upload", "device-wait", "download"}, found
    ((wall_ns,),) = query(trial, "SELECT wall_ns FROM run")
    assert 0 < wall_ns < 100e6, wall_ns


@case()
def operations_without_lines(trial):
    trial.compare(trial.program("plain"))
    calls = Counter(row[1] for row in query(trial, OPERATIONS))
    if b"libcudart_static" in (trial.programs / "plain").read_bytes():
        assert calls and all(api.startswith("cuda") and " in " in api for api in calls), calls
    else:  # It has been stripped.
        assert calls.keys() == {"cuMemsetD8", "cuCtxSynchronize", "cuMemcpy"}, calls


@case("cupy", "torch")
def python_lines(trial, package):
    trial.compare([*script(trial, "with_copies.py", package), package])
    found = by_word(query(trial, OPERATIONS), "with_copies.py")
    uploads = [row[2:4] for row in found["upload"] if row[0] == "copy to device"]
    assert uploads == [(4 * MIB, 1)] * 4, found
    assert sum(row[0] == "copy to host" for row in found["download"]) == 4, found
    assert "launch" in by_word(query(trial, LAUNCHES), "with_copies.py")


@case()
def compiling(trial):
    trial.environment["CUPY_CACHE_DIR"] = str(trial.folder / "empty")
    command = script(trial, "with_copies.py", "cupy")
    assert trial.run([*trial.profiler(), *command, "cupy"]).status == 0
    assert mentions(trial.report(), "start-up")
