name: yeast
scaling: none
