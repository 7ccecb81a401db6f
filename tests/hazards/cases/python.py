"""Python programs, run by the `python3` on the PATH."""

from trial import SOURCES, Skipped, case, expect_flagged_line, mentions, uncoalesced


def script(trial, name, *modules):
    probe = f"import importlib.util as u; exit(not all(map(u.find_spec, {modules})))"
    if trial.run(["python3", "-c", probe]).status:
        raise Skipped(f"needs {' and '.join(modules)}")
    return ["python3", SOURCES / name]


@case()
def pytorch(trial):
    report = trial.compare(script(trial, "with_torch.py", "torch", "triton"))
    expect_flagged_line(report.expect_strided("every_eighth", 4), "with_torch.py")
    assert report["program"]["runs"] == 1
    (copy,) = report.kernels("direct_copy")
    assert copy["coverage"] == "traced" and uncoalesced(copy), copy["notes"]
    trial.figures.append(f"the copy is {uncoalesced(copy)[0]['pattern']}")


@case()
def pytorch_profiler(trial):
    """It comes second, so CUPTI refuses it, and it says so itself."""
    report = trial.compare(script(trial, "with_torch_profiler.py", "torch"), "--pass", "cupti")
    assert report["complete"] and "MULTIPLE_SUBSCRIBERS" in trial.profiled.stderr


@case()
def jax(trial):
    """Its autotuner may choose other kernels in the second run, but has no say in the last one."""
    trial.environment["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    report = trial.compare(script(trial, "with_jax.py", "jax"))
    report.expect_strided("loop_add_fusion", 6)
    untraced = [kernel for kernel in report["kernels"] if kernel["coverage"] != "traced"]
    assert all(mentions(kernel, "not traced") for kernel in untraced)
    trial.figures.append(f"{len(report['kernels'])} classes, {len(untraced)} not traced")


@case(alone=True)
def libraries(trial):
    """On a shared GPU, replays take so long that the budget leaves kernels out."""
    report = trial.compare(script(trial, "with_cupy_libraries.py", "cupy"))
    for name in ("_fft", "cusparse", "gemm", "cub::"):
        assert {kernel["coverage"] for kernel in report.kernels(name)} == {"traced"}, name


@case()
def cupy(trial):
    report = trial.compare(script(trial, "with_cupy.py", "cupy"))
    report.expect_strided("bump", 4)
    assert uncoalesced(report.kernels("cupy_copy")[0])


@case()
def numba(trial):
    report = trial.compare(script(trial, "with_numba.py", "numba"))
    place = report.expect_strided(report.kernels("bump")[0]["name"], 4)
    expect_flagged_line(place, "with_numba.py")


@case(alone=True)
def pytorch_training(trial):
    report = trial.compare(script(trial, "with_torch_training.py", "torch"))
    assert report["complete"] and report["traced_share"] > 0.5, report["notes"]
    assert not mentions(report, "CUPTI"), report["notes"]
    assert not [kernel["name"] for kernel in report["kernels"] if mentions(kernel, "second run")]
    trial.figures.append(
        f"{len(report['kernels'])} classes, {report['traced_share']:.0%} traced, "
        f"{trial.alone.seconds:.1f} s alone, {trial.profiled.seconds:.1f} s profiled"
    )
