"""What scripts/record, scripts/accuracy, the benchmarks and the tests of the recordings share."""
