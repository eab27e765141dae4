"""The benchmarks. `python3 -m bench --help` runs them; docs/performance.md gives the method."""
