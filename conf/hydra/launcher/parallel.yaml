# Several jobs at a time on this machine. The cores' threads are divided among the workers.
defaults:
  - joblib

n_jobs: -1
