name: image
scaling: none
