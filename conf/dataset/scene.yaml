name: scene
scaling: none
