name: emotions
scaling: minmax  # the features have different units
