"""Tells a tool's report of its own failure from a result. The chat format has no flag for it."""

import re

_OPENING = 300
_FAILURE = re.compile(
    r"""\W*(?:
        (?:tool[ _])?(?:error|exception|fatal|failed|failure)
            (?:\s*[:\]>!-]|\s+(?:to|in|while|executing|calling|code)\b|\W*$)
        | [\w.]+(?:error|exception)\s*[:(]
        | traceback\ \(most\ recent
        | an\ (?:unexpected\ )?error\ (?:has\ )?occurred
        | http(?:/[\d.]+|\ error)?\ [45]\d\d\b
        | (?:错误|异常|出错|报错|失败)了?\s*[:：]
        | (?:工具)?(?:调用|执行|请求)(?:失败|出错|超时)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_JSON_FAILURE = re.compile(
    r"""["'](?:
        errors?["']\s*:\s*(?:true|["'][^"']|\{\s*["']|\[\s*[{"'])
        | is_?error["']\s*:\s*true
        | (?:ok|success)["']\s*:\s*false
        | status["']\s*:\s*["']error["']
    )""",
    re.IGNORECASE | re.VERBOSE,
)


def is_tool_error(text: str) -> bool:
    opening = text.lstrip()[:_OPENING]
    return bool(_JSON_FAILURE.search(opening) if opening.startswith("{") else _FAILURE.match(opening))
