# A reading of the paper that was found by search. It departs from Eq. 9: see docs/reproduction.md.
defaults:
  - lsdm
  - _self_

_title_: LSDM (alternative)
reg: 0.1
scatter: unsquared
