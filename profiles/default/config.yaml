rerun-incomplete: true    # A killed run resumes.
keep-going: true          # One failed dataset or method does not stop the others.
scheduler: greedy         # The default solves an integer program before every job.
resources: [downloads=1]  # Hosts limit clients that ask for many files at once.
