defaults:
  - lsdm_plus
  - _self_

_title_: LSDM+ (positives only)
supervision: positive_only
