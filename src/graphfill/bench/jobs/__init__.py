"""What Snakemake needs: the plan of jobs, their steps, reruns and failures."""
