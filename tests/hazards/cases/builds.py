"""One program built in every way. `packed` is compressed and stripped."""

from trial import SOURCES, case, expect_flagged_line, mentions


@case("ptx", "packed", "separate", "debug")
def built(trial, way):
    report = trial.compare(trial.program(way), "--source-folders", SOURCES)
    place = report.expect_strided("bump", 8)
    expect_flagged_line(place, "built_part.cu")
    assert [kernel["coverage"] for kernel in report.kernels("call")] == ["traced"] * 2
    assert "data[index] += 1" in place["text"]
    assert not mentions(report, "Compile with -lineinfo")
    assert (mentions(report, "-G") or mentions(report.kernel("bump"), "-G")) == (way == "debug")


@case("EAGER", "LAZY")
def no_lineinfo(trial, loading):
    trial.environment["CUDA_MODULE_LOADING"] = loading
    report = trial.compare(trial.program("plain"))
    place = report.expect_strided("bump", 8)
    assert place["file"] is None and place["offset"] > 0
    assert mentions(report, "-lineinfo")
    assert f"loading: {loading}" in trial.profiled.stdout
