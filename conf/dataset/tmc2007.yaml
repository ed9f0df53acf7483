name: tmc2007
scaling: none
