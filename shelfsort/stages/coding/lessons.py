"""What the learning stage hands to the publisher."""

from dataclasses import dataclass

import pandas as pd

from shelfsort.stages.run import Handoff


@dataclass(frozen=True)
class LearningState:
    """The state of the database when a run began to learn."""

    taxonomy_id: int
    verdicts: str
    """It changes whenever the standing verdicts do."""
    undos: int
    classifier_id: int


LEARNT = Handoff("learnt", LearningState)
SUGGESTIONS = Handoff("suggestions", pd.DataFrame)
# Only if the run trained a new classifier: its row, and the keys of its arrays.
FIGURES = Handoff("figures", pd.DataFrame)
CLASSIFIER_KEY, WEIGHTS_KEY = "classifier", "classifier/weights"
