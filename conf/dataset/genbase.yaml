name: genbase
scaling: none
