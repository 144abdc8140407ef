"""`make bench`, and a benchmark for each stage. docs/performance.md has the method and the figures."""
