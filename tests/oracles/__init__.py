"""Independent ways to reach the same answers, which the tests and benchmarks hold symbio to."""
