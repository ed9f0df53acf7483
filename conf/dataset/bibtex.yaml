name: bibtex
scaling: none
