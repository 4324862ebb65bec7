"""What `./run bench` measures. docs/benchmarks.md says how, and docs/figures.md holds the results."""
