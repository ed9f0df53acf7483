name: corel16k2
scaling: none
