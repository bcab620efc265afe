# From the repository's root: micromamba create -f environment.yml
name: graphfill
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  # conda-forge has no Snakemake, so everything comes from pip, at the pinned versions.
  - pip:
      - --constraint requirements.lock
      - --editable .
