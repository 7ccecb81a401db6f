"""Wrappers, and programs that change their own process."""

from trial import case, mentions


@case()
def wrapper_script(trial):
    script = trial.folder / "run.sh"
    script.write_text('#!/bin/sh\ncd / && "$@" | cat && exec "$@"\n')
    script.chmod(0o700)
    report = trial.compare([script, *trial.program("lifetimes", "sized", 4, 1024)])
    report.expect_strided("solve", 8)
    assert report["complete"], report["notes"]


@case()
def replaced(trial):
    """It closes all descriptors, leaves its folder, and after its kernels calls exec."""
    successor = trial.program("lifetimes", "sized", 4, 1024)
    report = trial.compare(trial.program("lifetimes", "replaced", *successor))
    report.expect_strided("prepare", 8)
    report.expect_strided("solve", 4)
    assert mentions(report, "without calling exit")


@case()
def cleared_environment(trial):
    command = ["env", "-u", "CUDA_INJECTION64_PATH", *trial.program("plain")]
    run = trial.run([*trial.profiler(), *command])
    assert run.stdout == trial.run(command).stdout
    assert run.status == 1 and "clears the environment" in run.stderr, run
