# One Slurm array task per job. Needs the extra: pip install ".[slurm]"
defaults:
  - submitit_slurm

partition: null
cpus_per_task: 2 # cpus_per_gpu replaces this default
mem_gb: 8 # mem_per_cpu or mem_per_gpu replaces this default
timeout_min: 720
array_parallelism: 64
