rule acquire:
    """Fetch and verify a data set. Compute nodes often have no network, so this stays local."""
    input:
        inputs_of("acquire"),
    output:
        "work/acquire/{job}.pkl",
    log:
        "work/acquire/{job}.log",
    threads: 1
    resources:
        mem_mb=500,
        runtime=120,
    localrule: True
    priority: 2
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)


rule preprocess:
    """Read a data set, and turn it into features."""
    input:
        inputs_of("preprocess"),
    output:
        "work/preprocess/{job}.pkl",
    log:
        "work/preprocess/{job}.log",
    threads: 1
    resources:
        mem_mb=1500,
        runtime=10,
    priority: 2
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)
