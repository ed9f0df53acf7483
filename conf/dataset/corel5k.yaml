name: corel5k
scaling: none
