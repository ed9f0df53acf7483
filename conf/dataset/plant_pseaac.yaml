name: plant_pseaac
scaling: minmax  # the features have different units
