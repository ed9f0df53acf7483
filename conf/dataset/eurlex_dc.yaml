name: eurlex_dc
scaling: none
