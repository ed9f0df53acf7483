defaults:
  - lsdm
  - _self_

_title_: LSDM (distances)
features: distances
