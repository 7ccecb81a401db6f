"""Choosing launches, and programs that are long, uneven or cannot repeat."""

import signal

from trial import case, expect_alike, mentions, uncoalesced

FILTERS = {
    "name": ("-k solve -s 2 -c 10", {"solve": 10}),
    "regex": ("-k regex:^(pre|fin) --devices 0", {"prepare": 5, "finish": 3}),
    "include": ("--nvtx-include main/step/", {"solve": 20}),
    "exclude": ("--nvtx-exclude main", {"prepare": 5}),
    "start": ("--profile-from-start off", {"solve": 20, "finish": 3}),
}


@case(*FILTERS)
def filtered(trial, name):
    options, launches = FILTERS[name]
    report = trial.compare(trial.program("lifetimes", "phases"), *options.split())
    report.expect_launches(**launches)
    for kernel, count in launches.items():
        report.expect_strided(kernel, count)


@case()
def kill_option(trial):
    endless = trial.program("lifetimes", "endless", "pid")
    run = trial.run([*trial.profiler("-c", "6", "--kill"), *endless])
    assert (run.status, run.stdout) == (0, trial.stop_alone(endless, signal.SIGTERM).stdout), run
    trial.report().expect_strided("solve", 6)


@case()
def autotune(trial):
    report = trial.compare(trial.program("lifetimes", "autotune"))
    hottest = report["kernels"][0]
    assert (hottest["launches"], hottest["coverage"]) == (10000, "traced")
    assert [kernel["launches"] for kernel in report["kernels"]] == [10000, 100]
    assert report["traced_share"] > 0.9
    size = (trial.folder / "run.wgp").stat().st_size
    trial.figures.append(f"{report['traced_share']:.1%} traced, {size} bytes")


@case()
def varying(trial):
    large, small = trial.compare(trial.program("lifetimes", "varying"))["kernels"]
    assert (large["launches"], small["launches"]) == (20, 20)
    assert large["sectors"] == 128 * small["sectors"]


@case()
def first_pass_alone(trial):
    report = trial.compare(trial.program("lifetimes", "phases"), "--pass", "cupti")
    assert report.expect_strided("solve", 20, "counted")["line"]


@case()
def second_run_differs(trial):
    program = trial.program("lifetimes", "differs", "mark")
    run = trial.run([*trial.profiler("--pass", "cupti"), *program])
    expect_alike(run, trial.run(trial.program("lifetimes", "differs", "another-mark")))
    assert trial.run([*trial.profiler("--pass", "trace"), *program]).status == 0
    report = trial.report()
    report.expect_strided("prepare", 8)
    lost = report.kernel("solve")
    assert lost["coverage"] == "counted" and uncoalesced(lost)
    assert mentions(lost, "second run"), lost["notes"]
