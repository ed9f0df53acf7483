_target_: mltoolkit.KernelRidgeClassifier
_title_: Kernel ridge
