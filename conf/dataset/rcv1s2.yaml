name: rcv1s2
scaling: none
