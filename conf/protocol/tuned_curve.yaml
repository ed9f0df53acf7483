defaults:
  - feature_curve
  - _self_

grid: ${oc.select:algorithm._tuning_.grid,{}}
budget: ${oc.select:algorithm._tuning_.budget,null}
