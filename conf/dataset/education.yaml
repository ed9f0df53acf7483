name: education
scaling: none
