"""The validation set: which programs are recorded, and how they are started."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORDINGS = ROOT / "tests/recordings"
CARDS = ["h100", "h200"]
PEER_CARD = "h100"  # Where Nsight Compute's estimates were taken.


@dataclass(frozen=True)
class Program:
    name: str
    command: str  # Relative to a build folder.
    kernels: str  # A regular expression for the kernels to record.
    source: Path | None = None  # Of a case program, which prints its own kernels' times.
    has_counters: bool = True  # Small sizes hardly reach DRAM, so none are taken of them.

    @property
    def is_irregular(self) -> bool:
        return self.name.startswith("sparsegrid")

    def argv(self, build: Path) -> list[str]:
        path, *arguments = self.command.split()
        return [os.path.join(".", os.path.relpath(build / path)), *arguments]


def case(source: str) -> Program:
    """Its kernels are those that it times, in its own file or in the folder of the same name."""
    path = ROOT / "tests" / source
    text = "".join(file.read_text() for file in (path, *sorted(path.with_suffix("").glob("*.cuh"))))
    kernels = "|".join(re.findall(r"TIME\((\w+)", text))
    return Program(path.stem, f"cases/{path.stem}", kernels, path)


def workload(name: str, kernels: str, options: str, large: str, small: str) -> list[Program]:
    command = f"bin/warpgauge-{name.replace('_', '-')} {options}"
    return [
        Program(name, f"{command} {large}", kernels),
        Program(f"{name}_small", f"{command} {small}", kernels, has_counters=False),
    ]


PROGRAMS = [
    case("cases/patterns.cu"),
    case("validation/tuning.cu"),
    case("validation/set_aside.cu"),
    case("validation/applications.cu"),
    case("validation/pairs.cu"),
    case("validation/other_pairs.cu"),
    *workload("lbm", "lbm_(aos|push|shared|split|pull)", "--steps 8", "--size 256", "--size 96"),
    *workload("fdtd", "fdtd_(h_|e_|fused)", "--steps 8", "--size 320", "--size 96"),
    *workload(
        "multigrid",
        "mg_(resid|psinv|rprj3|interp)",
        "--variant simple,tile,march,coarsened,prefetch "
        "--operator resid,psinv,rprj3,interp --steps 8",
        "--size 256",
        "--size 64",
    ),
    *workload(
        "sparsegrid",
        "sg_(hierarchise|evaluate)",
        "--variant naive,tabled,blocked --steps 6",
        "--dimensions 10 --depth 8 --queries 2048",
        "--dimensions 5 --depth 5 --queries 65536",
    ),
    *workload("directives_cuda", "jacobi|resid", "--steps 8", "", "--size 130"),
    *workload("directives_openacc", "jacobi|resid", "--steps 8", "", "--size 130"),
    *workload("directives_openmp", "jacobi|resid", "--steps 8", "", "--size 130"),
]
BY_NAME = {program.name: program for program in PROGRAMS}

# Steps of the workloads' ladders that are one cure: the program, and the kernel before and after.
LADDER_STEPS = [
    ("lbm", "lbm_aos<float>", "lbm_push<float>"),
    ("lbm", "lbm_push<float>", "lbm_pull<float>"),
    ("fdtd", "fdtd_h_naive", "fdtd_h_march"),
    ("fdtd", "fdtd_e_naive", "fdtd_e_march"),
    ("directives_cuda", "jacobi_columns", "jacobi_rows"),
    ("directives_cuda", "resid_columns", "resid_rows"),
]
# By program, a regular expression for the kernels that have a cure.
UNCURED_KERNELS = {"patterns": "_before", "pairs": "_before"} | {
    program: "|".join(before.split("<")[0] for own, before, _ in LADDER_STEPS if own == program)
    for program, _, _ in LADDER_STEPS
}
