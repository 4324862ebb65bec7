"""Simulated people in a made-up town, for the demo, tests and benchmarks."""
