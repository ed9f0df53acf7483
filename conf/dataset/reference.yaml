name: reference
scaling: none
