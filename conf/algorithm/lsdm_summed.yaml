defaults:
  - lsdm
  - _self_

_title_: LSDM (summed scatter)
scatter: summed
