"""The benchmark: `sections` says what to measure, `jobs` measures it and `run` keeps the score."""
