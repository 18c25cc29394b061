"""Benchmarks on labelled datasets: features, classifiers and intervals."""
