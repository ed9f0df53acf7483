name: yeast_mf
scaling: none
