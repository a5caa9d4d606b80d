"""Marking the words that differ in a diff, since a line of a prompt is often a whole paragraph."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter

from markupsafe import Markup

_WORD = re.compile(r"[A-Za-z0-9_À-ӿ]+ ?|. ?")  # a Chinese character is a word by itself
_MOST_WORDS, _LONGEST_LINE, _ALIKE = 2_000, 4_000, 0.4


def marked(lines: Sequence[str]) -> list[str]:
    """The lines of a unified diff. A rewrite, or a change too long to match quickly, is left as it is."""
    words = [_WORD.findall(line[1:]) if line.startswith(("-", "+")) else [] for line in lines]
    old, new = (
        [(row, word) for row, line in enumerate(lines) if line[:1] == sign for word in words[row]] for sign in "-+"
    )
    shown = list(lines)
    if len(old) + len(new) > _MOST_WORDS:
        return shown
    matcher = SequenceMatcher(None, [word for _, word in old], [word for _, word in new])
    if matcher.ratio() < _ALIKE:
        return shown
    for index, side in enumerate((old, new)):
        same = {block[index] + step for block in matcher.get_matching_blocks() for step in range(block.size)}
        judged = ((row, at in same, word) for at, (row, word) in enumerate(side))
        for row, own in groupby(judged, itemgetter(0)):
            line = Markup.escape(lines[row][0])
            for is_same, run in groupby(own, itemgetter(1)):
                text = "".join(word for _, _, word in run)
                line += text if is_same else Markup("<mark>{}</mark>").format(text)
            if len(line) <= _LONGEST_LINE:  # the page cuts a longer one, which would be inside its markup
                shown[row] = line
    return shown
