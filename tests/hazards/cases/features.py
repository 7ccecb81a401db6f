"""Launches, memory paths, streams, contexts and modules."""

from trial import SOURCES, Skipped, case, expect_flagged_line, mentions, uncoalesced


@case()
def kernels(trial):
    """Clusters, the limits of registers and shared memory, streams, TMA and textures."""
    report = trial.compare(trial.program("features", "kernels"))
    for name in ("clustered", "crowded", "staged", "calling", "any_space"):
        report.expect_strided(name, 8)
    report.expect_strided("bump", 40)
    assert report.kernel("clustered")["cluster"] == [4, 1, 1]
    assert report.kernel("crowded")["registers"] == 64
    for kernel in map(report.kernel, ("bulk_store", "fetch_texture")):
        assert kernel["has_unseen_accesses"] and mentions(kernel, "not seen"), kernel["notes"]
    assert report.kernel("any_space")["requests"] == 3 * 8192
    (late,) = uncoalesced(report.kernel("store_after_loop"))
    assert (late["access"], late["stride_bytes"]) == ("store", 32), late


@case()
def after_reset(trial):
    report = trial.compare(trial.program("features", "reset"), "--pass", "cupti")
    before, after = sorted(report["kernels"], key=lambda kernel: kernel["grid"], reverse=True)
    assert (before["launches"], before["coverage"]) == (8, "counted")
    assert after["launches"] == 8 and mentions(after, "destroyed a context"), after["notes"]


@case("pooled", "mapped", "pinned")
def memory(trial, kind):
    if kind == "mapped":
        name, launches, command = "first", 4, ["modules", kind, SOURCES / "late_kernel.cu"]
    else:
        name, launches, command = "bump", 8, ["features", kind]
    report = trial.compare(trial.program(*command))
    report.expect_strided(name, launches)
    assert [finding["array"] for finding in uncoalesced(report.kernel(name))] == ["argument 0"]
    assert mentions(report.kernel(name), "host's memory") == (kind == "pinned")


@case()
def late_modules(trial):
    report = trial.compare(trial.program("modules", "late", SOURCES / "late_kernel.cu"))
    expect_flagged_line(report.expect_strided("first", 8), "late_kernel.cu")
    expect_flagged_line(report.expect_strided("second", 4), "late_kernel.cu")


@case()
def contexts(trial):
    report = trial.compare(trial.program("modules", "contexts", SOURCES / "late_kernel.cu"))
    for name in ("first", "second", "third"):
        report.expect_strided(name, 4)


@case("dependent", "updated", "edited", "printing")
def launched(trial, way):
    report = trial.compare(trial.program("launches", way))
    assert report.launches()["bump"] == 8, report.launches()
    assert all(uncoalesced(kernel) for kernel in report.kernels("bump")), report["kernels"]


@case()
def conditional_graph(trial):
    command = trial.program("launches", "conditional")
    if "needs CUDA" in trial.run(command).stdout:
        raise Skipped("conditional nodes need CUDA 12.4")
    report = trial.compare(command)
    report.expect_strided("bump", 4)
    body = report.kernel("bump_until")
    assert (body["launches"], body["coverage"]) == (8, "timed") and body["measured_us"] > 0
    assert mentions(body, "conditional") and report["complete"], report["notes"]


@case("one-module", "two-modules")
def sibling_nodes(trial, way):
    """The trace is that of one node, not of all that have its shape."""
    if way == "one-module":
        name, command = "bump", ["launches", "siblings"]
    else:
        name, command = "first", ["modules", "twice", SOURCES / "late_kernel.cu"]
    report = trial.compare(trial.program(*command))
    report.expect_strided(name, 12)
    assert report.kernel(name)["requests"] == 2 * 8192


@case()
def graph_from_device(trial):
    report = trial.compare(trial.program("launches", "from-device"))
    report.expect_launches(bump=8, launch_graph=8)
    assert mentions(report, "launched from the GPU") and not report["complete"]


@case()
def dynamic_parallelism(trial):
    report = trial.compare(trial.program("nested"))
    parent = report.kernel("parent")
    assert (parent["launches"], parent["coverage"]) == (8, "traced")
    assert parent["has_unseen_accesses"] and mentions(parent, "launches kernels"), parent["notes"]
    assert mentions(report, "dynamic parallelism"), report["notes"]
