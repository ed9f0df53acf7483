# Not in the catalogue: docs/imperfect-labels.md says how to make the file.
path: ${data_dir}/tox21/tox21_ecfp4.npz
groups: false  # random folds; the file's own groups are the scaffolds
