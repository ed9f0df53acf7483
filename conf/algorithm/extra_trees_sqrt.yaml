# Tuned on the leaves' size alone, as `forests` is. The other half of the grid takes four times as long.
defaults:
  - extra_trees
  - _self_

_tuning_:
  grid:
    max_features: [sqrt]
