# Several jobs at a time on this machine. joblib divides the cores' threads among the workers.
defaults:
  - joblib

n_jobs: -1
batch_size: 1
