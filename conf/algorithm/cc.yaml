_target_: mltoolkit.ClassifierChain
