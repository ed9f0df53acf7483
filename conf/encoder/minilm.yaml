_target_: mltoolkit.encoders.TextEncoder
model: sentence-transformers/all-MiniLM-L6-v2  # or another name, or a folder
