path: null  # required; dataset=PATH is short for dataset=file dataset.path=PATH
test_path: null
labels: null  # column names, a count (6: the first six, -6: the last six), a file of labels or an XML path
groups: null  # a column whose equal values stay on one side of a split; null finds one; false: rows stand alone
scaling: auto
# These keys overrule the reader's guesses, and docs/datasets.md explains them:
# text, drop, tag_separator, separator, decimal, header, sheet, encoding, unknown, blank, weak_labels
