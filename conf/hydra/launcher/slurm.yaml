# One Slurm array task per job. Needs the extra: pip install ".[slurm]"
defaults:
  - submitit_slurm

partition: null
cpus_per_task: 2
mem_gb: 8
timeout_min: 720
array_parallelism: 64
