"""Whether recorded counts could have come from a circuit's distribution.

The evidence against the counts is a likelihood ratio: how much better some other source explains
them, averaged over the sources. For honest counts its mean is at most 1, so by Markov's inequality
it passes 1/FALSE_ALARM less often than FALSE_ALARM, at any number of shots.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

Floats = NDArray[np.float64]

FALSE_ALARM = 1e-7
MAX_SHOTS = 10**9


class Doubt(NamedTuple):
    """The log of the likelihood ratio, and the source that explains the counts best."""

    evidence: float
    explanation: str


def counts_fault(counts: Mapping[str, int], width: int) -> str | None:
    """Why these are not counts of `width` measured bits, if they are not."""
    if not counts:
        return "it has no counts"
    if set(map(len, counts)) != {width} or "".join(counts).strip("01"):
        return f"its counts are not all keyed by {width} binary digits"
    if min(counts.values()) < 1 or sum(counts.values()) > MAX_SHOTS:
        return f"its counts must be positive, and at most {MAX_SHOTS:,} in all"
    return None


def doubt(counts: Mapping[str, int], probabilities: Floats) -> Doubt:
    """The evidence that these counts were not drawn with these probabilities."""
    # Two simulators differ by rounding, so nothing is taken to be quite impossible.
    probabilities = np.maximum(probabilities, 1e-14 / probabilities.size)
    times = np.array(list(counts.values()), float)
    shots = times.sum()
    chances = probabilities[[int(key, 2) for key in counts]]
    mirrored = probabilities[[int(key[::-1], 2) for key in counts]]

    def drawn_with(other: Floats) -> float:
        return float(times @ np.log(other / chances))

    def tempered(power: float) -> float:
        return drawn_with(chances**power / (probabilities**power).sum())

    def repeating(weight: float) -> float:
        """A Pólya urn, in which each draw makes its own state likelier."""
        rising = (gammaln(weight * chances + times) - gammaln(weight * chances)).sum()
        return float(rising - gammaln(weight + shots) + gammaln(weight) - times @ np.log(chances))

    stray = 1 / (shots + 1)
    sources = [
        Doubt(tempered(0), "they look like uniform random bits"),
        Doubt(drawn_with(mirrored), "their bits look reversed; qubit 0 is a key's last digit"),
        Doubt(tempered(0.7), "they are more spread out than the circuit's"),
        Doubt(tempered(1.5), "they are more concentrated than the circuit's"),
        Doubt(
            drawn_with((1 - stray) * chances + stray / probabilities.size),
            "they hold a state that the circuit all but never gives",
        ),
        *(Doubt(repeating(w), "some states recur far too often") for w in (1, 30, 1000, 30_000)),
    ]
    total = float(np.logaddexp.reduce([source.evidence for source in sources]))
    return Doubt(total - math.log(len(sources)), max(sources).explanation)


def implausible(doubts: Sequence[Doubt], jobs: int = 1) -> bool:
    """Whether these samplings, picked anyhow out of `jobs`, are too unlikely, alone or together.

    The product of 1 + ratio/jobs over all honest jobs has a mean below e, and leaving some of the
    jobs out can only lower it.
    """
    pooled = sum(np.logaddexp(0, evidence - math.log(jobs)) for evidence, _ in doubts)
    return bool(pooled > 1 - math.log(FALSE_ALARM))
