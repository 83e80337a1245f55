rule evaluate:
    """Score a study's predictions, and make its tables and figures."""
    input:
        inputs_of("evaluate"),
    output:
        "work/evaluate/{job}.pkl",
    log:
        "work/evaluate/{job}.log",
    threads: 1
    resources:
        mem_mb=800,
        runtime=5,
    localrule: True
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)


rule export:
    """Make a study's further files, such as the model refitted on all rows."""
    input:
        inputs_of("export"),
    output:
        "work/export/{job}.pkl",
    log:
        "work/export/{job}.log",
    threads: 1
    resources:
        mem_mb=set_by_study("export", "mem_mb"),
        runtime=set_by_study("export", "runtime"),
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)


rule publish:
    """Put a study's files in results/, if its inputs are still the same."""
    input:
        inputs_of("publish"),
    output:
        "work/publish/{job}.pkl",
    log:
        "work/publish/{job}.log",
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    localrule: True
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)


rule report:
    """Write results/report.html over all finished studies."""
    input:
        inputs_of("report"),
    output:
        "work/report/{job}.pkl",
    log:
        "work/report/{job}.log",
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    localrule: True
    message:
        "{rule} {wildcards.job}"
    run:
        execute(output, log, threads)
