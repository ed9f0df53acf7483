"""Models on disk, and models that know their columns. Import `save` and `load_model` from `mltoolkit`."""
