rule compile:
    """Compile the solver once for all fits."""
    input:
        inputs_of("compile"),
    output:
        "work/compile/{job}.pkl",
    log:
        "work/compile/{job}.log",
    threads: 1
    resources:
        mem_mb=800,
        runtime=5,
    priority: 3
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)


rule universum:
    """Generate a Universum from the training rows of each trial in a batch."""
    input:
        inputs_of("universum"),
    output:
        "work/universum/{job}.pkl",
    log:
        "work/universum/{job}.log",
    threads: 1
    resources:
        mem_mb=set_by_study("universum", "mem_mb"),
        runtime=set_by_study("universum", "runtime"),
    priority: 1
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)


rule densities:
    """Estimate the importance of the training rows of each trial in a batch."""
    input:
        inputs_of("densities"),
    output:
        "work/densities/{job}.pkl",
    log:
        "work/densities/{job}.log",
    threads: 1
    resources:
        mem_mb=set_by_study("densities", "mem_mb"),
        runtime=set_by_study("densities", "runtime"),
    priority: 1
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)


rule fit:
    """Tune and fit the methods on a batch of trials."""
    input:
        inputs_of("fit"),
    output:
        "work/fit/{job}.pkl",
    log:
        "work/fit/{job}.log",
    threads: 1
    resources:
        mem_mb=set_by_study("fit", "mem_mb"),
        runtime=set_by_study("fit", "runtime"),
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)
