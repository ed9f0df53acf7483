name: delicious
scaling: none
