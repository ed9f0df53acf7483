"""ARFF, as Weka, Mulan and MEKA write it."""
