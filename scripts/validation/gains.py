"""The share of time that each cure was promised to save, beside the share that it saved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .programs import BY_NAME, LADDER_STEPS
from .results import Result

# The patterns that are not about coalescing. other_pairs.cu has their pairs.
OTHER_PATTERNS = ("low-parallelism", "poor-reuse", "bank-conflict", "spill")


@dataclass(frozen=True)
class Gain:
    before: Result
    after: Result
    pattern: str
    verdict: str
    promised_percent: float

    @property
    def real_percent(self) -> float:
        return 100 * (1 - self.after.measured_us / self.before.measured_us)

    @property
    def error_points(self) -> float:
        return self.promised_percent - self.real_percent


def marked_pattern(before: Result) -> str:
    source = before.program.source
    marker = source and re.search(rf"// expect {before.name} (\S+)", source.read_text())
    return marker[1] if marker else ""


def gain_of(before: Result, after: Result) -> Gain:
    """A pair of other_pairs.cu cures its marked pattern alone, and any other pair all flaws."""
    findings = [finding for kernel in before.classes for finding in kernel["findings"]]
    now, cured = before.modelled("predicted_us"), before.modelled("predicted_fixed_us")
    if before.program is BY_NAME["other_pairs"]:
        findings = [f for f in findings if f["pattern"] == marked_pattern(before)]
        cured = now and now - max((f["saved_us"] or 0 for f in findings), default=0)
    else:
        findings = [f for f in findings if f["pattern"] not in OTHER_PATTERNS]
    promised = 100 * (1 - cured / now) if now and cured else 0
    pattern, verdict = (findings[0]["pattern"], findings[0]["verdict"]) if findings else ("", "")
    return Gain(before, after, pattern, verdict, promised)


def gains(results: list[Result]) -> Iterator[Gain]:
    """`results` are those of one card."""
    named = {(result.program.name, result.name): result for result in results}
    pairs = [
        (program, name, name.removesuffix("_before") + "_after")
        for program, name in named
        if name.endswith("_before")
    ]
    for program, before, after in pairs + LADDER_STEPS:
        if (program, before) in named and (program, after) in named:
            yield gain_of(named[program, before], named[program, after])
