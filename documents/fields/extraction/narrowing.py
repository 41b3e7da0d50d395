"""Take wording out of a rule."""

import copy
import re

from core.text import aligned_key
from documents.fields.extraction.rules import Rule


def words_in(text: str) -> set[str]:
    """A text's folded words, as `narrow` takes them."""
    return set(re.findall(r"[^\W\d_]+", aligned_key(text)))


def narrow(rule: Rule, allowed: set[str]) -> Rule | None:
    """The rule with only the phrases made of these folded words; None if it loses every main label."""

    def stays(phrase: str) -> bool:
        return allowed.issuperset(re.findall(r"[^\W\d_]+", phrase))

    spots = [spot for spot in copy.deepcopy(rule["spots"]) if stays(spot["anchors"][0]["label"])]
    for spot in spots:
        spot["wording"] = list(filter(stays, spot["wording"]))
        spot["anchors"] = [anchor for anchor in spot["anchors"] if stays(anchor["label"])]
        if not stays(spot["shape"]["stop"]):
            spot["shape"]["stop"] = ""
        if grid := spot.get("grid"):
            grid["headings"] = [{word: own[word] for word in filter(stays, own)} for own in grid["headings"]]
            if not grid["headings"][grid["at"]]:
                del spot["grid"]
        for anchor in spot["anchors"]:
            for context in (anchor["context"], *anchor["rivals"]):
                context["near"] = [near for near in context["near"] if stays(near[0])]
    return {**rule, "spots": spots} if spots else None
