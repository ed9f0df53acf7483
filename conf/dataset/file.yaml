path: null  # required
test_path: null
labels: null  # column names, a count (6: the first six, -6: the last six) or an XML path
scaling: none
