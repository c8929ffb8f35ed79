"""Give batches of teams their chat, as arrays that models can read."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from swaylab.analyses import Progress
from swaylab_analysis.arrays import Floats, divide
from swaylab_analysis.influence.chat.embeddings import DIMENSIONS, Embedder
from swaylab_analysis.influence.chat.replies import EDGE_KEY, reply_networks
from swaylab_analysis.influence.chat.tone import EMOTIONS, read_lexicon, tones
from swaylab_analysis.influence.teams import Teams
from swaylab_analysis.registry.influence import InfluenceOptions

# Each network, and its columns in the table of edges.
NETWORKS = {"response": ["response"], "sentiment": ["sentiment"], "emotion": EMOTIONS}
EDGE_COLUMNS = [*EDGE_KEY, "replies", "response", "sentiment", *EMOTIONS]
_TEXTS_AT_ONCE = 32


def with_chat(
    batches: Sequence[Teams],
    messages: pd.DataFrame | None,
    options: InfluenceOptions,
    progress: Progress,
) -> tuple[list[Teams], pd.DataFrame]:
    """The batches with whatever their messages allow, and the edges of the reply networks."""
    lexicon = None if options.lexicon is None else read_lexicon(options.lexicon)
    if messages is not None:
        messages = messages[np.any([teams.holds(messages) for teams in batches], axis=0)]
    if messages is None or messages.empty:
        return list(batches), pd.DataFrame(columns=EDGE_COLUMNS)
    has_text = "text" in messages and bool((messages.text != "").any())
    scores = tones(messages.text, lexicon, progress) if has_text else messages[[]]
    progress("Finding the replies")
    edges = reply_networks(messages, scores)
    embed = Embedder(progress) if options.embeddings and has_text else None
    talking = []
    for teams in batches:
        chat = {
            name: _network(teams, edges, channels)
            for name, channels in NETWORKS.items()
            if channels[0] in edges
        }
        if embed is not None:
            chat["embedding"] = _content(teams, messages, embed, progress)
        talking.append(replace(teams, chat=chat))
    return talking, edges.reindex(columns=EDGE_COLUMNS)


def _network(teams: Teams, edges: pd.DataFrame, channels: list[str]) -> Floats:
    """The mean over the rounds so far, which keeps its scale as rounds pass."""
    edges = edges[edges.room.isin(teams.rooms)]
    weights = np.zeros((*teams.chips.shape, len(channels)))
    weights[teams.places(edges, "responder", "speaker")] = edges[channels]
    return divide(weights.cumsum(axis=1), teams.played.cumsum(axis=1)[..., None, None, None], 0.0)


def _content(teams: Teams, messages: pd.DataFrame, embed: Embedder, progress: Progress) -> Floats:
    """The direction of the mean embedding of all that a member has written so far."""
    written = messages[messages.room.isin(teams.rooms) & (messages.text != "")].sort_values("text")
    numbers, texts = pd.factorize(written.text)
    places = teams.places(written, "seat")
    totals = np.zeros((*teams.messages.shape, DIMENSIONS))
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        progress(f"Embedding messages, {start:,} of {len(texts):,}")
        vectors = embed(list(texts[start : start + _TEXTS_AT_ONCE]))
        rows = slice(*np.searchsorted(numbers, [start, start + _TEXTS_AT_ONCE]))
        np.add.at(totals, tuple(axis[rows] for axis in places), vectors[numbers[rows] - start])
    totals = totals.cumsum(axis=1)
    return divide(totals, np.linalg.norm(totals, axis=-1, keepdims=True), 0.0)
