_target_: mltoolkit.LSDMPlus
_title_: LSDM+
