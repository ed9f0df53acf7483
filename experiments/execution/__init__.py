"""Computing what is missing: jobs, and the executors that run them here, in a pool or on Slurm."""
