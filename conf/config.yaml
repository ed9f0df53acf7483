defaults:
  - schema
  - _self_
  - dataset: digits
  - encoder: auto
  - algorithm: lsdm
  - protocol: classification  # a selector gets `selection` instead
  - split: auto
  - beta_grid: paper
  - lambda_grid: paper

seed: 0
n_jobs: -1
output_dir: outputs
data_dir: null  # null: $MLTOOLKIT_DATA, else the user's cache folder
experiment: null  # null: the sweep's name, else "adhoc"
metrics: [average_precision, macro_auc, hamming_loss, coverage, one_error, ranking_loss, micro_f1]
note: null  # your own words on the runs, for MLflow
tags: {}  # your own tags in MLflow, as tags.NAME=TEXT

report: false  # end with the report
dry_run: false  # list the jobs and which are done
force: false  # compute every split again
reuse_stale: false  # accept results that other code produced
split_jobs: false  # make every split a job of its own
debug: false  # run in this process, so that breakpoint() stops and an exception comes through

hydra:
  help:
    app_name: python -m experiments.run
    header: |
      Evaluate multi-label methods and track the runs in MLflow.

        python -m experiments.run +sweep=quickstart
        python -m experiments.run dataset=scene,yeast algorithm=lsdm,lift algorithm.C=0.5
    footer: |
      docs/experiments.md explains every key. --config-dir DIR adds your own configs.
