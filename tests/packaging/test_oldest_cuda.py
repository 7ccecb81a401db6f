"""The code that calls CUDA, against the headers of the oldest toolkit that is supported."""

import json
import os
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

from programs import BUILD, ROOT, skip

PARTS = ("runtime", "nvcc", "cupti", "sanitizer_api")


def headers(part):
    package = metadata.distribution(f"nvidia_cuda_{part}_cu12")
    assert package.version.startswith("12.2."), package.version
    return package.locate_file(f"nvidia/cuda_{part}/include")


def complaints(entry):
    """NVIDIA's two tools have headers of the same names, so their order matters."""
    source = Path(entry["file"])
    is_tracing = source.parent.name == "trace" or source.name == "tracer.c"
    parts = reversed(PARTS) if is_tracing else PARTS
    command = ["cc", "-std=gnu11", "-fsyntax-only", "-fopenmp", "-Wall", "-Wextra", "-Werror"]
    command += ["-D_GNU_SOURCE", '-DWG_CUPTI_SONAME=""', f"-I{ROOT}", source]
    command += [f"-isystem{headers(part)}" for part in parts]
    return subprocess.run(command, capture_output=True, text=True).stderr


class OldestCuda(unittest.TestCase):
    def test_the_collectors_and_the_replay_process_compile(self):
        folders = [ROOT / name for name in ("collector", "replay", "microbench")]
        entries = {
            entry["file"]: entry
            for entry in json.loads((BUILD / "compile_commands.json").read_text())
            if entry["file"].endswith(".c")
            and "-isystem" in entry["command"]
            and any(map(Path(entry["file"]).is_relative_to, folders))
        }
        if not any(file.endswith("replay/main.c") for file in entries):
            self.skipTest("built without CUDA")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            self.assertFalse(text := "".join(pool.map(complaints, entries.values())), text)

    def test_an_older_toolkit_is_refused(self):
        with tempfile.TemporaryDirectory() as folder:
            nvcc = Path(folder, "nvcc")
            nvcc.write_text("#!/bin/sh\necho 'Cuda compilation tools, release 12.1, V12.1.105'\n")
            nvcc.chmod(0o755)
            command = ["cmake", "-S", ROOT, "-B", f"{folder}/build", f"-DWG_NVCC={nvcc}"]
            result = subprocess.run(command, capture_output=True, text=True)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("CUDA 12.1, but warpgauge needs 12.2", " ".join(result.stderr.split()))


if __name__ == "__main__":
    try:
        for name in PARTS:
            headers(name)
    except metadata.PackageNotFoundError:
        skip("needs NVIDIA's packages of scripts/requirements.txt")
    unittest.main()
