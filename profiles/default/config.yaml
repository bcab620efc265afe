rerun-incomplete: true  # A killed run resumes.
keep-going: true        # One failed dataset or method does not stop the others.
scheduler: greedy       # The default solves an integer program before every job.
