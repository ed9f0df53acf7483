_target_: mltoolkit.encoders.ImageEncoder
model: facebook/dinov2-small  # or another name, or a folder
