name: mediamill
scaling: none
