"""The benchmark: baselines, cases and measuring."""
