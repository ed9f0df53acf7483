# TF-IDF for text, by the keys dataset.vectorizer.*, and dinov2 for pictures.
