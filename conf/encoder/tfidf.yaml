_target_: mltoolkit.encoders.choice.ByVectorizer  # its keys are dataset.vectorizer.*
