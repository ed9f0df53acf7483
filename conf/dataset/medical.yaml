name: medical
scaling: none
