name: computers
scaling: none
