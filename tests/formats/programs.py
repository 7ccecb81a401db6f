"""Runs the programs of the build that WG_BUILD names."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WG_BUILD", ROOT / "build"))
WARPGAUGE = BUILD / "bin/warpgauge"
LBM_PROFILE = ROOT / "tests/recordings/lbm.wgp"
UNCALIBRATED_PROFILE = ROOT / "tests/recordings/directives_cuda_small.wgp"

# What a stranger's profile could hold wherever it has text.
AWKWARD_TEXTS = [
    b"</script><img src=x onerror=alert(1)><!--<script>",
    b'=HYPERLINK("http://x","a, b")',
    b'it\'s \\ "quoted" {{data}} %s%n',
    b"line\r\nbreak\ttab",
    b"\x1b]0;title\x07\x1b[2J\xc2\x9b31m",
    b"latin \xe9 \xff\xfe cut \xe2\x82",
    "caf\u00e9 \u6e2c\u5b9a \u202egnp".encode(),
    b"x" * 65536,
    b"__proto__",
]


def sample(name, form, *text):
    """The output of write_sample.c, which must be UTF-8."""
    command = [BUILD / "tests/formats/write_sample", name, form, *text]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.decode()


def warpgauge(*arguments, **options):
    return subprocess.run([WARPGAUGE, *arguments], capture_output=True, text=True, **options)


def skip(reason):
    print(f"Skipped: {reason}")
    sys.exit(77)
