name: enron
scaling: none
