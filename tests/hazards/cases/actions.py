"""The first action of a report, against what a hand-cured twin gains."""

from trial import case

KERNEL_CURES = {
    "table": ("lookup", "global-table"),
    "stack": ("fir", "grid-constant"),
    "atomics": ("deposit", "reduce-atomics"),
}
HOST_CURES = {
    "waits": "drop-sync",
    "rounds": "graph",
    "copies": "pin-memory",
    "mapped": "device-memory",
}


def headline(trial, *command):
    run = trial.run([*trial.profiler(), *trial.program(*command)])
    assert run.status == 0, run
    report = trial.report()
    return report, [action for action in report["actions"] if action["headline"]]


@case(*KERNEL_CURES, alone=True)
def kernel_action(trial, mode):
    pair, cure = KERNEL_CURES[mode]
    report, (action, *_) = headline(trial, "field", mode)
    before, after = (report.kernel(f"{pair}_{twin}")["measured_us"] for twin in ("before", "after"))
    promised_us = action["kernels"][0]["after_us"]
    trial.figures.append(f"{before:.0f} to {promised_us:.0f} us for {after:.0f}")
    assert action["cures"] == [cure] and abs(promised_us - after) < 0.1 * before, action


@case(*HOST_CURES, alone=True)
def host_action(trial, mode):
    before, after = (
        float(trial.run(trial.program("host", mode, *twin)).stdout.split()[1])
        for twin in ([], ["after"])
    )
    _, (action, *_) = headline(trial, "host", mode)
    trial.figures.append(f"{action['saved_us'] / 1e3:.1f} ms for {(before - after) / 1e3:.1f}")
    assert action["cures"] == [HOST_CURES[mode]], action
    assert 0.5 < (before - after) / action["saved_us"] < 3, trial.figures


@case(alone=True)
def waits_then_graph(trial):
    _, actions = headline(trial, "field", "launches")
    assert [action["cures"] for action in actions] == [["drop-sync"], ["graph"]], actions
