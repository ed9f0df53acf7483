name: birds
scaling: minmax  # the features have different units
