defaults:
  - lsdm_plus
  - _self_

_title_: LSDM+ (no score centres)
score_centres: false
