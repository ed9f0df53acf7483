defaults:
  - selection
  - _self_

grid: ${oc.select:algorithm._tuning_.grid,{}}
budget: ${oc.select:algorithm._tuning_.budget,null}
metrics: [average_precision]
_for_classifiers_:  # the class that takes the place of the selectors'
  Selection: mltoolkit.evaluation.protocol.Classification
