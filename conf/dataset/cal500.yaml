name: cal500
scaling: minmax  # the features have different units
