"""`make bench`: every timing in docs/benchmarks.md, in one run."""
