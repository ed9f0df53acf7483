"""The commands: `python -m experiments.<name>`. Modules that start with an underscore are private."""
