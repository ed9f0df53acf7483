# Not in the catalogue: bibtex in the split and format of the Extreme Classification Repository.
path: ${data_dir}/bibtex_xc/train.txt
test_path: ${data_dir}/bibtex_xc/test.txt
groups: false  # as published, with its copies of rows
