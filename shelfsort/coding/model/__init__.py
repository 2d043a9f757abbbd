"""The classifier: its features, its prior from the lexicon, its SVM and its threshold."""
