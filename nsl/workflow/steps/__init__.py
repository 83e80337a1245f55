"""The work of each rule: `run` takes a job's arguments and returns what is to be stored."""
