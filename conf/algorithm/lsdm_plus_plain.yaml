defaults:
  - lsdm_plus
  - _self_

_title_: LSDM+ (plain geometry)
geometry: plain
