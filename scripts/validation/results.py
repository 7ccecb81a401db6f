"""Predictions from the recordings, joined with what each card measured."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from . import reports, tsv
from .programs import PEER_CARD, PROGRAMS, ROOT, Program
from .reports import Json

TAGS = {row["kernel"]: row for row in tsv.read(ROOT / "tests/validation/kernels.tsv")}
TRAFFIC = ("dram_read_bytes", "dram_write_bytes", "l2_read_sectors", "l2_write_sectors")


def error_percent(value: float | None, truth: float) -> float:
    """Signed. A missing value counts as wholly wrong."""
    return -100.0 if value is None else (value / truth - 1) * 100


@dataclass(frozen=True)
class Result:
    """One kernel, in one geometry, on one card."""

    program: Program
    card: str
    launch: reports.Launch
    classes: list[Json]  # Empty if the report lacks the kernel.
    measured_us: float
    counters: dict[str, float]  # Empty if none were taken.
    peer_saving_percent: float | None

    @property
    def name(self) -> str:
        return str(self.classes[0]["name"]) if self.classes else self.launch[0]

    @property
    def is_irregular(self) -> bool:
        if self.name in TAGS:
            return TAGS[self.name]["kind"] != "regular"
        return self.program.is_irregular

    def modelled(self, key: str) -> float | None:
        return reports.mean_per_launch(self.classes, key) if self.classes else None

    @property
    def error_percent(self) -> float:
        return error_percent(self.modelled("predicted_us"), self.measured_us)

    @property
    def counted_dram_bytes(self) -> float:
        return self.counters.get("dram_read_bytes", 0) + self.counters.get("dram_write_bytes", 0)

    @property
    def dram_error_percent(self) -> float:
        read, written = self.modelled("dram_read_bytes"), self.modelled("dram_write_bytes")
        total = None if read is None or written is None else read + written
        return error_percent(total, self.counted_dram_bytes)


def matches(row: tsv.Row, launch: reports.Launch) -> bool:
    """A row that gives no geometry is for the kernel in any."""
    kernel, grid, block = launch
    return (row["kernel"], row.get("grid", grid), row.get("block", block)) == (kernel, grid, block)


@dataclass(frozen=True)
class Recordings:
    folder: Path
    warpgauge: Path
    calibrations: dict[str, Path]  # By card, in place of the shipped ones.

    def profile(self, program: Program) -> Path:
        return self.folder / f"{program.name}.wgp"

    def table(self, card: str, kind: str, program: Program) -> list[tsv.Row]:
        path = self.folder / card / kind / f"{program.name}.tsv"
        return tsv.read(path) if path.exists() else []

    def report(self, program: Program, card: str) -> Json:
        own = self.calibrations.get(card)
        options = ["--calibration", str(own)] if own else ["--gpu", card]
        return reports.report(self.warpgauge, self.profile(program), *options)

    def results_of(self, program: Program, card: str) -> Iterator[Result]:
        groups = reports.by_launch(self.report(program, card))
        counters = self.table(card, "counters", program)
        savings = {row["kernel"]: row for row in self.table(PEER_CARD, "savings", program)}
        for row in self.table(card, "times", program):
            launch = next((key for key in groups if matches(row, key)), (row["kernel"], "", ""))
            counted = next((found for found in counters if matches(found, launch)), {})
            saving = savings.get(row["kernel"])
            yield Result(
                program,
                card,
                launch,
                groups.get(launch, []),
                float(row["us"]),
                {key: float(counted[key]) for key in counted if key.endswith(("bytes", "sectors"))},
                float(saving["saving_percent"]) if saving else None,
            )

    def results(self, cards: list[str], programs: list[Program] = PROGRAMS) -> list[Result]:
        return [
            result
            for card in cards
            for program in programs
            if self.profile(program).exists() and self.table(card, "times", program)
            for result in self.results_of(program, card)
        ]
