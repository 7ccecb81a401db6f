"""The tables of docs/accuracy.md and docs/model.md, as Markdown that reads well in a terminal."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from . import figures
from .figures import GAIN_SETS, SETS, Spread, by_card, long_in, spread
from .gains import Gain, gains
from .programs import PEER_CARD
from .results import TRAFFIC, Result, error_percent

Rows = Iterator[list[str]]


def markdown(rows: Rows) -> str:
    """The first row is the header. Columns of numbers are set to the right."""
    header, *body = rows
    columns = list(zip(header, *body, strict=True))
    widths = [max(3, *map(len, column)) for column in columns]
    is_text = [any(cell[:1].isalpha() for cell in column[1:]) for column in columns]

    def line(cells: list[str]) -> str:
        padded = map(lambda c, w, text: c.ljust(w) if text else c.rjust(w), cells, widths, is_text)
        return "| " + " | ".join(padded) + " |\n"

    rule = ["-" * (w - 1) + ("-" if text else ":") for w, text in zip(widths, is_text, strict=True)]
    return "".join(map(line, [header, rule, *body]))


def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 1) + 0.0:.1f}"


def cells(found: Spread) -> list[str]:
    return [str(found.count), *map(number, (found.mean, found.p90, found.worst))]


def mean_cell(found: Spread | None) -> str:
    return number(found.mean if found else None)


def times(results: list[Result]) -> Rows:
    yield ["Set", "Card", "Kernels", "Mean %", "90th %", "Worst %", "Bytes / bandwidth, mean %"]
    for name in SETS:
        for card, own in by_card(results).items():
            chosen = long_in(name, own)
            if found := spread(result.error_percent for result in chosen):
                baseline = figures.baseline_spread(chosen, figures.copy_bytes_per_us(own))
                yield [name, card.upper(), *cells(found), mean_cell(baseline)]


def short_times(results: list[Result]) -> Rows:
    yield ["Card", "Kernels", "Mean µs", "90th µs", "Worst µs", "Within 2 µs or 15%"]
    for card, own in by_card(results).items():
        chosen = figures.short(own)
        if found := spread(map(figures.miss_us, chosen)):
            yield [card.upper(), *cells(found), str(sum(map(figures.is_near, chosen)))]


def lbm_times(results: list[Result]) -> Rows:
    yield ["Kernel at 256³", "Card", "Measured µs", "Predicted µs", "Error %"]
    for r in sorted(results, key=lambda result: result.name):
        if r.program.name == "lbm":
            values = r.measured_us, r.modelled("predicted_us"), r.error_percent
            yield [r.name.split("<")[0], r.card.upper(), *map(number, values)]


def other_card(results: list[Result]) -> Rows:
    yield ["Set", "Kernels", "Model, mean %", "H100 time scaled by bandwidth, mean %"]
    h100, h200 = (by_card(results).get(card, []) for card in ("h100", "h200"))
    slow, fast = figures.copy_bytes_per_us(h100), figures.copy_bytes_per_us(h200)
    if not slow or not fast:
        return
    scaled_us = {(r.program, r.launch): r.measured_us * slow / fast for r in h100}
    for name in ("patterns.cu", "The four workloads", "Kernel families, regular", "All regular"):
        chosen = long_in(name, h200)
        model = spread(r.error_percent for r in chosen)
        scaled = (
            error_percent(scaled_us.get((r.program, r.launch)), r.measured_us) for r in chosen
        )
        yield [name, str(len(chosen)), mean_cell(model), mean_cell(spread(scaled))]


def dram(results: list[Result]) -> Rows:
    yield ["Card", "Kernels", "Mean %", "90th %", "Worst %"]
    for card, own in by_card(results).items():
        if found := spread(result.dram_error_percent for result in figures.streaming(own)):
            yield [card.upper(), *cells(found)]


def gain_summary(results: list[Result]) -> Rows:
    yield ["Set", "Card", "Pairs", "Mean", "Worst", "Nsight Compute, mean", "Nsight Compute, worst"]
    for name, belongs in GAIN_SETS.items():
        for card, own in by_card(results).items():
            chosen = list(filter(belongs, gains(own)))
            if not (ours := spread(gain.error_points for gain in chosen)):
                continue
            peer = spread(
                gain.before.peer_saving_percent - gain.real_percent
                for gain in chosen
                if gain.before.peer_saving_percent is not None and card == PEER_CARD
            )
            values = ours.mean, ours.worst, *((peer.mean, peer.worst) if peer else (None, None))
            yield [name, card.upper(), str(ours.count), *map(number, values)]


def real_and_promised(gain: Gain | None) -> tuple[float | None, float | None]:
    return (gain.real_percent, gain.promised_percent) if gain else (None, None)


def gain_details(results: list[Result]) -> Rows:
    cards = by_card(results)
    columns = [f"{card.upper()} {what}" for card in cards for what in ("real", "promised")]
    yield ["Kernel", "Found", "Verdict", *columns, "Nsight Compute"]
    by_pair: dict[tuple[str, str], dict[str, Gain]] = defaultdict(dict)
    for card, own in cards.items():
        for gain in gains(own):
            by_pair[gain.before.program.name, gain.before.name][card] = gain
    for same in by_pair.values():
        first = next(iter(same.values()))
        values = [value for card in cards for value in real_and_promised(same.get(card))]
        name = first.before.name.removesuffix("_before").split("<")[0]
        peer = first.before.peer_saving_percent
        yield [name, first.pattern, first.verdict, *map(number, [*values, peer])]


def misses(results: list[Result]) -> Rows:
    """A miss whose traffic is right is an error of timing."""
    traffic = ["DRAM read %", "DRAM write %", "L2 read %", "L2 write %"]
    yield ["Program", "Kernel", "Card", "µs", "Error %", "Bound", "Next", "DRAM MB", *traffic]
    for r in sorted(results, key=lambda result: -abs(result.error_percent)):
        kernel = r.classes[0] if r.classes else {}
        name = r.name if r.program.source else f"{r.name[:40]} {r.launch[1]}"
        row = [r.program.name, name, r.card, number(r.measured_us), number(r.error_percent)]
        row += [kernel.get("bound") or "", kernel.get("next_bound") or ""]
        row.append(number(r.counted_dram_bytes / 1e6 if r.counters else None))
        yield row + [number(traffic_error_percent(r, key)) for key in TRAFFIC]


def traffic_error_percent(result: Result, key: str) -> float | None:
    """Against at least a megabyte, so that a trickle does not look like a gross error."""
    modelled = result.modelled(key)
    if modelled is None or key not in result.counters:
        return None
    floor = 1e6 if key.endswith("bytes") else 1e6 / 32
    return 100 * (modelled - result.counters[key]) / max(result.counters[key], floor)


TABLES: dict[str, Callable[[list[Result]], Rows]] = {
    "times": times,
    "lbm": lbm_times,
    "short kernels": short_times,
    "other card": other_card,
    "dram bytes": dram,
    "gains": gain_summary,
    "each gain": gain_details,
}
