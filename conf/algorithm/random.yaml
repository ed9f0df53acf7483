_target_: mltoolkit.RandomSelector
_title_: Random
