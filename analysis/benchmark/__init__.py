"""The benchmark: `sections` says what to measure, the jobs measure it and `run` keeps the score."""
