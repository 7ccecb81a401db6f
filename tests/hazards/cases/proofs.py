"""Trials: every row of tests/cases/proofs.cu, and PTX from wherever programs keep it."""

from cases.python import script
from trial import case, expect_alike

TWINS = {"columns": "restrict", "rows": "block-shape", "maxima": "registers", "axes": "swap-axes"}


def accepted(kernel, cure=None):
    return [
        trial
        for trial in kernel["trials"]
        if trial["result"] in ("identical", "close") and cure in (None, *trial["cures"])
    ]


def gain(trial):
    return 1 - trial["us"] / trial["baseline_us"]


def expect_twins_met(trial, report, times):
    for name, cure in TWINS.items():
        alone = [t for t in accepted(report.kernel(f"{name}_before")) if t["cures"] == [cure]]
        proven, real = max(map(gain, alone)), 1 - times[f"{name}_after"] / times[f"{name}_before"]
        trial.figures.append(f"{name} {proven:.0%} for {real:.0%}")
        assert proven >= real - 0.03, trial.figures


@case(alone=True)
def proofs(trial):
    command = trial.program("proofs")
    alone, profiled = trial.run(command), trial.run([*trial.profiler("--prove"), *command])
    *lines, checksum = alone.stdout.splitlines()
    assert (profiled.status, profiled.stdout.splitlines()[-1]) == (0, checksum), profiled
    report = trial.report()
    expect_twins_met(trial, report, {name: float(us) for name, us in map(str.split, lines)})
    for name in ("cool_before", "partners_before"):
        assert accepted(report.kernel(name), "struct-of-arrays"), name
    for action in report["actions"]:
        names = {kernel["name"] for kernel in action["kernels"]}
        assert not ("struct-of-arrays" in action["cures"] and "cool_before" in names), action
        assert not ("split-loop" in action["cures"] and names & {"rows_before", "trap_aliased"})
    assert not accepted(report.kernel("trap_aliased"), "restrict")
    results = {entry["result"] for entry in report.kernel("trap_unordered")["trials"]}
    assert results - {"failed"} == {"close"}, results
    for cure in ("block-shape", "swap-axes"):
        assert not accepted(report.kernel("trap_cooperating"), cure)
    consuming = report.kernel("trap_consuming")
    baselines = [entry["baseline_us"] / consuming["measured_us"] for entry in accepted(consuming)]
    assert baselines and all(0.9 < share < 1.1 for share in baselines), baselines


@case("crowded-90", "crowded-98", "pooled-90", alone=True)
def proved_when_full(trial, way):
    """Only the first has room for a snapshot on the GPU."""
    command = trial.program("reach", *way.split("-"))
    report = trial.compare(command, "--prove", "-k", "column_sums")
    best = max(map(gain, accepted(report.kernel("column_sums"), "restrict")))
    assert best > 0.5
    trial.figures.append(f"{best:.0%} saved")


def has_rewritten(kernel):
    return any(set(entry["cures"]) - {"block-shape"} for entry in accepted(kernel))


@case("plain", "packed", "ptx")
def proved_build(trial, way):
    command = trial.program(way)
    report = trial.compare(command)
    assert trial.run([trial.warpgauge, "prove", "-q", "-k", "bump", "run.wgp"]).status == 0
    assert not report.kernel("bump")["trials"] and has_rewritten(trial.report().kernel("bump"))


@case("cupy", "numba", "torch")
def proved_script(trial, module):
    command = script(trial, f"with_{module}.py", module)
    expect_alike(trial.run([*trial.profiler("--prove"), *command]), trial.run(command))
    (kernel,) = trial.report().kernels("every_eighth" if module == "torch" else "bump")
    assert has_rewritten(kernel), kernel["notes"]


@case("cooperative", "clusters", alone=True)
def proved_as_launched(trial, way):
    report = trial.compare(trial.program("awkward", way), "--prove")
    (kernel,) = report["kernels"]
    assert accepted(kernel, "restrict" if way == "clusters" else "load-ahead"), kernel["notes"]
    for entry in kernel["trials"]:
        assert entry["result"] == "identical", entry
        assert not {"block-shape", "swap-axes", "coarsen"} & set(entry["cures"]), entry
    trial.figures.append(f"{max(map(gain, accepted(kernel))):.0%} saved")


@case(alone=True)
def trials_that_hang_or_fault(trial):
    report = trial.compare(trial.program("machine_code", "fixed-blocks"), "--prove")
    for name, words in ("hangs", "not finished"), ("faults", "faulted"):
        (entry,) = report.kernel(f"{name}_in_other_blocks")["trials"]
        assert entry["result"] == "failed" and words in entry["reason"], entry
    assert accepted(report.kernel("bump"), "block-shape")
    for action in report["actions"]:
        if "block-shape" in action["cures"]:
            assert {kernel["name"] for kernel in action["kernels"]} == {"bump"}, action
    trial.figures.append(f"{trial.profiled.seconds:.1f} s")
