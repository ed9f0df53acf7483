defaults:
  - lsdm
  - _self_

scatter: unsquared
