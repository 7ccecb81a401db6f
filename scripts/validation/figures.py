"""The sets that accuracy is reported for, and the summary figures of each."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import mean

from .gains import Gain, gains
from .results import Result, error_percent

SHORT_US = 20
WORKLOADS = "lbm", "fdtd", "multigrid", "sparsegrid"
L2_BYTES = 50 << 20  # Of both cards, as far as data that every SM reads is concerned.


@dataclass(frozen=True)
class Spread:
    """Of absolute errors."""

    count: int
    mean: float
    p90: float
    worst: float


def spread(errors: Iterable[float]) -> Spread | None:
    ranked = sorted(map(abs, errors))
    if not ranked:
        return None
    return Spread(len(ranked), mean(ranked), ranked[round(0.9 * (len(ranked) - 1))], ranked[-1])


def regular_in(*programs: str) -> Callable[[Result], bool]:
    return lambda result: not result.is_irregular and result.program.name.startswith(programs)


SETS: dict[str, Callable[[Result], bool]] = {
    "patterns.cu": lambda result: result.program.name == "patterns",
    "The four workloads": lambda result: result.program.name.startswith(WORKLOADS),
    "Kernel families, regular": regular_in("tuning", "set_aside", "applications"),
    "Pairs": regular_in("pairs", "other_pairs"),
    "LBM": regular_in("lbm"),
    "FDTD": regular_in("fdtd"),
    "Multigrid": regular_in("multigrid"),
    "Directives": regular_in("directives"),
    "Gathers, atomics, sparse grids": lambda result: result.is_irregular,
    "All regular": lambda result: not result.is_irregular,
}

GAIN_SETS: dict[str, Callable[[Gain], bool]] = {
    "patterns.cu": lambda gain: gain.before.program.name == "patterns",
    "pairs.cu": lambda gain: gain.before.program.name == "pairs",
    "Workloads' ladders": lambda gain: not gain.before.program.source,
    "other_pairs.cu": lambda gain: gain.before.program.name == "other_pairs",
}


def by_card(results: list[Result]) -> dict[str, list[Result]]:
    cards = dict.fromkeys(result.card for result in results)
    return {card: [result for result in results if result.card == card] for card in cards}


def long_in(name: str, results: list[Result]) -> list[Result]:
    return [result for result in results if result.measured_us >= SHORT_US and SETS[name](result)]


def short(results: list[Result]) -> list[Result]:
    return [result for result in results if result.measured_us < SHORT_US]


def miss_us(result: Result) -> float:
    return result.error_percent / 100 * result.measured_us


def is_near(result: Result) -> bool:
    """The goal for short kernels."""
    return abs(miss_us(result)) <= 2 or abs(result.error_percent) <= 15


def streaming(results: list[Result]) -> list[Result]:
    return [result for result in results if result.counted_dram_bytes > 2 * L2_BYTES]


def copy_bytes_per_us(results: list[Result]) -> float | None:
    """The card's bandwidth in the 16-byte copy of patterns.cu."""
    copies = [result for result in streaming(results) if result.name == "clean_float4"]
    return copies[0].counted_dram_bytes / copies[0].measured_us if copies else None


def baseline_us(result: Result, bytes_per_us: float) -> float:
    """Bytes over bandwidth, given the true bytes."""
    return result.counted_dram_bytes / bytes_per_us


def baseline_spread(chosen: list[Result], bytes_per_us: float | None) -> Spread | None:
    if not bytes_per_us:
        return None
    counted = [result for result in chosen if result.counters]
    return spread(error_percent(baseline_us(r, bytes_per_us), r.measured_us) for r in counted)


def summary(results: list[Result]) -> dict[str, float]:
    """The figures that must not grow: mean errors, by card and set."""
    spreads: dict[str, Spread | None] = {}
    for card, own in by_card(results).items():
        for name in SETS:
            spreads[f"{card}: time, %: {name}"] = spread(
                result.error_percent for result in long_in(name, own)
            )
        spreads[f"{card}: time, us: short kernels"] = spread(map(miss_us, short(own)))
        spreads[f"{card}: DRAM bytes, %"] = spread(r.dram_error_percent for r in streaming(own))
        for name, belongs in GAIN_SETS.items():
            spreads[f"{card}: gain, points: {name}"] = spread(
                gain.error_points for gain in gains(own) if belongs(gain)
            )
    return {name: round(found.mean, 2) for name, found in spreads.items() if found}
