name: arts
scaling: none
