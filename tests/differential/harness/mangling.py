"""Spoils a command as a careless client would.

It makes one change, and invents no number: a stray 0 or 1 could become a timeout or an expiry.
"""

from .draw import Draw
from .replies import Command

EXTRA_WORDS = [b"bogus", b"", b"NX", b"COUNT", b"a\r\nb"]


def mangle(draw: Draw, command: Command) -> Command:
    words = list(command)
    place = draw.random.randrange(len(words))
    keywords = [index for index, word in enumerate(words) if word.isalpha() and word.isupper()]
    kind = draw.random.choice(["case", "case", "drop", "cut", "add", "repeat", "misspell"])
    if kind == "case":
        for index in keywords:
            words[index] = draw.pick([words[index].lower(), words[index].title()])
    elif kind == "drop" and place > 0:
        del words[place]
    elif kind == "cut":
        del words[max(place, 1):]
    elif kind == "add":
        words.insert(draw.random.choice([place + 1, len(words)]), draw.pick(EXTRA_WORDS))
    elif kind == "repeat" and keywords[1:]:
        start = draw.random.choice(keywords[1:])
        words += words[start:start + draw.random.randint(1, 2)]
    elif kind == "misspell" and keywords:
        words[draw.random.choice(keywords)] += b"Z"
    return words
