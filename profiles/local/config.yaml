# What `dvc repro` runs Snakemake with, unless SNAKEMAKE_PROFILE names another profile.
cores: all
