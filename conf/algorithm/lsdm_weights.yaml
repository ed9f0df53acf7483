defaults:
  - lsdm
  - _self_

_title_: LSDM (weights)
features: weights
