"""The parts of `benchmarks.compare` and `benchmarks.growth`."""
