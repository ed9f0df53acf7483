# @package _global_
# The LDFM paper's Table 2; the digits give pictures.
hydra:
  sweeper:
    params:
      dataset: scene,emotions,reference,computers,digits
      algorithm: ldfm
