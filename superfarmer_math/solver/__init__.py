"""The best solo play: herd indexing, kernels, iteration, bounds and deadlines."""
