defaults:
  - lsdm
  - _self_

scatter: summed
