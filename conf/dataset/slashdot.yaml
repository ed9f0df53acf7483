name: slashdot
scaling: none
