for target in ["demo", "page", *(session.studies if session else [])]:

    rule:
        name:
            target
        input:
            inputs_of_target(target),
        localrule: True


rule result_file:
    """Without this rule, Snakemake would call any such file current merely because it exists."""
    input:
        lambda wildcards: sys.exit("Ask for a study by its name, or for `page`, not for a file."),
    output:
        "results/{file}",


onstart:
    session.start()


onsuccess:
    or_exit(session.confirm)


onerror:
    session.salvage()
