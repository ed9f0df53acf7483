path: null  # required
test_path: null
labels: null  # column names, a count (6: the first six, -6: the last six), a file of labels or an XML path
groups: null  # a column, such as a patient's number: rows that share its value stay on one side of a split
scaling: none
# These keys overrule the reader's guesses, and docs/datasets.md explains them:
# text, drop, tag_separator, separator, decimal, header, sheet, encoding
