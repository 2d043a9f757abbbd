"""The model-written lexicon of kinds, and how a name is read with it. See docs/lexicon.md."""
