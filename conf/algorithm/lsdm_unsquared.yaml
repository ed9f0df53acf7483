defaults:
  - lsdm
  - _self_

_title_: LSDM (unsquared scatter)
scatter: unsquared
