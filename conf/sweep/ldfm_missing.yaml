# @package _global_
# The LDFM paper's Table 3, in both meanings of a missing label.
hydra:
  sweeper:
    params:
      dataset: scene,emotions,reference,computers
      algorithm: ldfm
      protocol: missing_labels
      protocol.pca: 0.95
      protocol.meaning: hide_positives,read_as_positive
      protocol.missing: 0.2,0.4,0.6,0.8
