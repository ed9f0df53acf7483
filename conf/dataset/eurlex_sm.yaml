name: eurlex_sm
scaling: none
