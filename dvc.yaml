# DVC versions the data, parameters and results. Within a stage, Snakemake decides what to compute;
# `persist` keeps DVC from deleting what may still be current.
stages:
  data:
    foreach: ${datasets}
    do:
      cmd: python -m nsl.workflow acquire ${item}
      outs:
        - data/${item}: {persist: true}

  study:
    foreach: ${studies}
    do:
      cmd: snakemake --profile "\${SNAKEMAKE_PROFILE:-profiles/local}" -- ${key}
      deps:
        - ${item.inputs}
        - Snakefile
        - nsl
        - requirements.lock
        - workflow/rules
      params:
        - seed
        - studies.${key}
      outs:
        - results/${key}/table.md: {persist: true, cache: false}
        - results/${key}/study.json: {persist: true}
        - results/${key}/figures: {persist: true}
        - results/${key}/exports: {persist: true}
        - results/.manifests/${key}.json: {persist: true}
      metrics:
        - results/${key}/metrics.json: {persist: true, cache: false}
      plots:
        - results/${key}/trials.csv:
            persist: true
            template: workflow/plots/errors.json
            title: ${key}

  page:
    cmd: snakemake --cores 1 page
    deps:
      - results/.manifests
      - nsl
    outs:
      - results/report.html: {persist: true}
