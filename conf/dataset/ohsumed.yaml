name: ohsumed
scaling: none
