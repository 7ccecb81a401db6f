"""Compares the decoder with nvdisasm on kernels.cu, for each architecture.

Without nvcc or nvdisasm, or for an architecture that this nvcc lacks, the listing in saved/ stands
in. --save writes those again.
"""

import argparse
import lzma
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import listings

HERE = Path(__file__).resolve().parent
TARGETS = ["75", "80", "86", "89", "90", "100a", "120a"]
LEAST_RIGHT_SHARE = 0.995
# So that a change of kernels.cu or of the compiler cannot empty the test unnoticed.
NEEDED = {
    "75": r"LDG\S*STRONG RED\S*F32 ATOMG\S*F64 TXD HMMA LDSM STL LD\.",
    "80": r"RED\S*F16x2 LDGSTS\S*64",
    "90": r"REDG\S*F32x4 UBLKCP STSM",
    "100a": r"LDG\S*256 STG\S*256 UTCHMMA",
    "120a": r"IADD\.64 OMMA LDGSTS\S*128",
}


@dataclass
class Tally:
    instructions: int = 0
    accesses: int = 0
    misclassed: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)


def compare(decoder: str, target: str, listing: listings.Listing) -> Tally:
    tally = Tally()
    for function, instructions in listing.items():
        code = b"".join(item.code for item in instructions)
        output = subprocess.check_output([decoder, target.rstrip("af")], input=code).decode()
        rows = [line.split() for line in output.splitlines()]
        for item, (name, unit, jump, _, *access) in zip(instructions, rows, strict=True):
            tally.instructions += 1
            tally.accesses += bool(access)
            if unit != listings.unit_of(item.name):
                tally.misclassed[f"{item.name} as {name}, {unit}"] += 1
            if access != listings.access_of(item.mnemonic):
                tally.faults.append(f"{function}: {item.mnemonic} is decoded as {access}")
            if item.target not in (None, int(jump)):
                tally.faults.append(f"{function}: a branch goes to {item.target}, not to {jump}")
        if any(row[3] == "1" for row in rows) != function.startswith("waits"):
            tally.faults.append(f"{function}: the verdict on spin-waits is wrong")
    return tally


def compile_listing(nvcc: str, nvdisasm: str, target: str) -> listings.Listing | None:
    if not (shutil.which(nvcc) and shutil.which(nvdisasm)):
        return None
    known = subprocess.check_output([nvcc, "--list-gpu-code"], text=True).split()
    if f"sm_{target.rstrip('a')}" not in known:
        return None
    with tempfile.TemporaryDirectory() as folder:
        cubin = Path(folder, "kernels.cubin")
        command = [nvcc, "-cubin", f"-arch=sm_{target}", "-o", str(cubin), str(HERE / "kernels.cu")]
        subprocess.run(command, check=True)
        return listings.disassemble(nvdisasm, cubin)


def check(target: str, options: argparse.Namespace) -> bool:
    saved = HERE / f"saved/sm_{target}.txt.xz"
    fresh = compile_listing(options.nvcc, options.nvdisasm, target)
    if fresh and options.save:
        saved.write_bytes(lzma.compress(listings.to_text(fresh).encode()))
    listing = fresh or listings.from_text(lzma.decompress(saved.read_bytes()).decode())
    tally, text = compare(options.decoder, target, listing), listings.to_text(listing)
    tally.faults += [
        f"no {w}" for w in NEEDED.get(target, "").split() if not re.search(f" {w}", text)
    ]
    right_share = 1 - tally.misclassed.total() / tally.instructions
    print(
        f"sm_{target} ({'compiled' if fresh else 'saved'}): {tally.instructions} instructions, "
        f"{right_share:.2%} in the right class; {tally.accesses} accesses"
    )
    for line in [*tally.misclassed, *tally.faults]:
        print(f"  {line}")
    return right_share >= LEAST_RIGHT_SHARE and not tally.faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("decoder")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--nvdisasm", default="nvdisasm")
    parser.add_argument("--save", action="store_true")
    options = parser.parse_args()
    return sum(not check(target, options) for target in TARGETS)


if __name__ == "__main__":
    sys.exit(main())
