name: flags
scaling: minmax  # the features have different units
