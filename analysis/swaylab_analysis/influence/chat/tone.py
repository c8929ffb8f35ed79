"""The sentiment and the emotion of each message."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from swaylab.analyses import Progress
from swaylab.errors import UserError
from swaylab.tables.reading import read_table
from swaylab_analysis import columns

EMOTIONS = ["valence", "arousal", "dominance"]
# VADER's time grows with the square of a text's length. The chat box allows no more than this.
MAX_LENGTH = 1000
_WORD = re.compile(r"\w+(?:['-]\w+)*")
_TEXTS_BETWEEN_NEWS = 2000
# The headings of ANEW, of Warriner et al.'s norms and of the NRC VAD lexicon.
_ALIASES = {
    "description": "word",
    "term": "word",
    **{f"{name}_mean": name for name in EMOTIONS},
    **{f"{name[:3]}mn": name for name in EMOTIONS},
    **{f"{name[0]}.mean.sum": name for name in EMOTIONS},
}


def read_lexicon(path: Path) -> pd.DataFrame:
    """The three emotions by word. A word that is listed twice gets the mean."""
    table = read_table(path, ["word", *EMOTIONS], aliases=_ALIASES)
    if not len(table):
        raise UserError(f"{table.name}: the lexicon has a header but no words.")
    ratings = {name: columns.numbers(table, name) for name in EMOTIONS}
    for name, values in ratings.items():
        columns.refuse(table, name, np.isnan(values), "is not a rating")
    words = columns.labels(table, "word").map(_folded)
    return pd.DataFrame(ratings).groupby(words).mean()


def tones(
    texts: "pd.Series[str]", lexicon: pd.DataFrame | None, progress: Progress
) -> pd.DataFrame:
    """VADER's compound score and, with a lexicon, the mean emotions of the words that it lists."""
    places, distinct = pd.factorize(texts.str.slice(stop=MAX_LENGTH))
    analyzer = SentimentIntensityAnalyzer()
    scores = []
    for done, text in enumerate(distinct):
        if not done % _TEXTS_BETWEEN_NEWS:
            progress(f"Scoring the tone of messages, {done:,} of {len(distinct):,}")
        scores.append(analyzer.polarity_scores(text)["compound"])
    table = pd.DataFrame({"sentiment": scores})
    if lexicon is not None:
        table = table.join(_emotions(list(distinct), lexicon))
    return table.iloc[places].set_axis(texts.index)


def _emotions(texts: Sequence[str], lexicon: pd.DataFrame) -> pd.DataFrame:
    """NaN for a text without any listed word, which then adds nothing to a network."""
    words = pd.Series([_WORD.findall(_folded(text)) for text in texts]).explode()
    return lexicon.reindex(words.to_numpy()).groupby(words.index).mean()


def _folded(text: str) -> str:
    return text.casefold().replace("’", "'")
