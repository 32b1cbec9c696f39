"""Puts the cosines of any embedding model on one scale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

Embed = Callable[[Sequence[str]], ArrayLike]

# Each question is answered by the statement beside it, and by no other.
_PROBES = (
    ("What instrument do I play?", "I have played the cello since school."),
    ("When is the invoice due?", "The invoice has to be paid by Friday."),
    ("Which database does the shop use?", "Our shop keeps its orders in MySQL."),
    ("What is wrong with my knee?", "I tore a ligament while skiing."),
    ("What grows in the garden?", "We planted tomatoes and beans behind the house."),
    ("Who teaches my son?", "My son's teacher is Mrs Okafor."),
    ("我开什么车？", "我去年买了一辆电动汽车。"),
    ("我早餐一般吃什么？", "我每天早上都吃包子喝豆浆。"),
    ("航班几点起飞？", "飞机下午三点出发。"),
    ("我最喜欢哪部电影？", "《霸王别姬》是我看过最好的片子。"),
    ("房租是多少？", "这套公寓每个月四千块。"),
    ("我在学哪门外语？", "我最近报了一个德语班。"),
)


@dataclass(frozen=True)
class SimilarityScale:
    """A model's usual cosine between a question and an unrelated statement, and between it and its answer."""

    unrelated: float = 0.04
    related: float = 0.54


def measure_similarity_scale(*, embed_queries: Embed, embed_passages: Embed) -> SimilarityScale:
    """Measure a model's scale on two dozen short texts. Do it once for each model, and pass the result to `rank`."""
    questions = np.asarray(embed_queries([question for question, _ in _PROBES]))
    answers = np.asarray(embed_passages([answer for _, answer in _PROBES]))
    cosines = questions @ answers.T
    unrelated = float(cosines[~np.eye(len(cosines), dtype=bool)].mean())
    # A model that cannot tell the two apart must not cause a division by zero.
    return SimilarityScale(unrelated, max(float(cosines.diagonal().mean()), unrelated + 0.02))
