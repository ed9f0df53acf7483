name: yeast_cc
scaling: none
