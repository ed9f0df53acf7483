name: rcv1s1
scaling: none
