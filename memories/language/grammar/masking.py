"""Finds the parts of a message that are not the speaker's own prose."""

import re
from dataclasses import dataclass

_REGIONS = re.compile(
    r"""
      (?P<block>
          ```.*?(?:```|\Z) | ~~~.*?(?:~~~|\Z) | \"\"\".*?(?:\"\"\"|\Z)
        | <(?P<tag>[a-z][\w-]{0,30})(?:\s[^<>\n]{0,200})?>.*?(?:</(?P=tag)>|\Z)
        | ^[ ]{0,3}>[^\n]*                                              # a quoted line
        | ^(?:[ ]{4}|\t)[^\n]*                                          # an indented line
        | ^[ ]{0,3}(?:\#|//|\$|--)[ ][^\n]*                             # a comment or a shell prompt
        | ^[^\n]{0,300}[{}][ ;,]{0,3}$                                  # a line of code or JSON
        | ^(?:-{3,}[ ]?(?:forwarded|original)|from:[ ]|dear[ ]).*       # a letter, to the end
      )
    | (?P<redacted>\[redacted[^\]\n]{0,30}\])
    | (?P<code>`[^`\n]{1,500}`)
    | (?P<quote>
          "[^"]{1,2000}" | “[^“”]{1,2000}” | 「[^「」]{1,2000}」 | 『[^『』]{1,2000}』 | «[^«»]{1,2000}»
        | (?<![\w'’])['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300}['’](?!\w)
      )
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Mask:
    """`kind` is block, code, quote or redacted."""

    kind: str
    start: int
    end: int


def find_masks(text: str) -> list[Mask]:
    return [Mask(found.lastgroup or "block", *found.span()) for found in _REGIONS.finditer(text)]
