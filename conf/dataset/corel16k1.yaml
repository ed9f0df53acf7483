name: corel16k1
scaling: none
