# snakemake --workflow-profile slurm, or graphfill run --workflow-profile slurm
executor: slurm
jobs: 100          # In the queue at once.
local-cores: 4     # For downloads, which run where Snakemake does.
latency-wait: 60   # A shared file system may be slow to show a new file.
retries: 2         # With twice, then four times the memory and time.
rerun-incomplete: true
keep-going: true
scheduler: greedy
resources: [downloads=1]

# Memory is in MB and run time in minutes. Add `slurm_account` and `slurm_partition` here, if your
# cluster has no defaults.
default-resources:
  mem_mb: 2000 * 2**(attempt - 1)
  runtime: 15 * 2**(attempt - 1)

set-threads:
  time_experiment: 1  # Like every other job.

set-resources:
  prepare_dataset:
    mem_mb: (2000 + 30 * input.size_mb) * 2**(attempt - 1)
    runtime: 30 * 2**(attempt - 1)
  sweep_dataset:
    mem_mb: (4000 + 40 * input.size_mb) * 2**(attempt - 1)
    runtime: 120 * 2**(attempt - 1)
  run_experiment:
    runtime: 60 * 2**(attempt - 1)
  run_study:
    mem_mb: 4000 * 2**(attempt - 1)
  time_experiment:
    mem_mb: 16000
    runtime: 120 * 2**(attempt - 1)
    slurm_extra: "'--exclusive'"  # Neighbours on the node would disturb the timings.
