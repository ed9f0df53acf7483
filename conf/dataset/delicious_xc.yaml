name: delicious_xc
scaling: none
