name: digits
scaling: none
