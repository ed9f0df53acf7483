defaults:
  - lsdm_plus
  - _self_

_title_: LSDM+ (candidates)
supervision: candidates
