"""Secrets that give themselves away by their form: vendors' keys, signed tokens, private keys, URL credentials."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

VENDOR_KEYS = (
    r"sk-(?=[\w-]{0,80}\d|[\w-]{0,80}[A-Z])[\w-]{16,}",  # OpenAI, Anthropic, DeepSeek, DashScope, Moonshot
    r"(?:[sr]k_(?:live|test)|whsec)_\w{10,}",  # Stripe
    r"(?:gh[pousr]|github_pat)_\w{20,}",
    r"(?:glpat|glrt|gldt)-[\w-]{16,}",  # GitLab
    r"(?:xox[abeprs]|xapp)-[\w-]{10,}",  # Slack
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # AWS
    r"(?:LTAI|AKID|AKLT)[A-Za-z0-9]{12,}",  # Alibaba Cloud, Tencent Cloud, Volcengine
    r"(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}",  # Google
    r"(?:hf|npm|gsk|r8|ntn|secret|shpat|shpss|dop_v1|lin_api|sbp)_[A-Za-z0-9]{28,}",
    r"(?:pypi|xai|pplx|nvapi|tvly|m0|key)-(?=[\w-]{0,20}[A-Za-z0-9]{20})(?=[\w-]{0,80}\d)[\w-]{28,}",
    r"(?:lsv2_(?:pt|sk)_|pcsk_|dckr_pat_|hvs\.)[\w-]{24,}",
    r"(?:SK|dapi)[0-9a-f]{32}\b",  # Twilio, Databricks
    r"SG\.[\w-]{16,64}\.[\w-]{16,}",  # SendGrid
    r"[0-9a-f]{32}\.[A-Za-z0-9]{16}\b",  # Zhipu
    r"\d{8,10}:AA[\w-]{30,}",  # Telegram
    r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",  # Discord
    r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w.-]*[\w-]",  # JWT
)

# The secret is the group of that name, or else the whole match.
FORMATS = tuple(
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"(?<![\w-])(?:{'|'.join(VENDOR_KEYS)})",
        # A block that was cut short ends where its base64 does.
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[^-]|-(?!----))*+-----END [A-Z0-9 ]{1,50}-----|(?:(?:\s|\\[nr])*+[A-Za-z0-9+/=]{16,})*+)",
        r"://[^\s/:@]{0,128}:(?P<secret>(?!\d{1,5}/)[^\s/]{1,256})@(?=[\w\[])",
        r"(?i:\bbearer) +(?P<secret>(?=[\w.~+/-]{0,64}\d|[\w~+/-]{24})[\w.~+/-]{7,}[\w+/]=*)",
        r"(?i:authorization\\?[\"']?\s{0,4}[:=]\s{0,4}\\?[\"']?(?:basic|bearer|token|apikey))"
        r" +(?P<secret>[\w.~+/=-]{4,})",
        # "Key" alone means too many things, so its value must be long and plainly random.
        r"(?i:(?<![\w-])key)(?: is |: ?|是 ?)(?P<secret>(?=[A-Za-z]{0,64}\d)(?=\d{0,64}[A-Za-z])[A-Za-z\d]{24,})",
        r"hooks\.slack\.com/services/(?P<secret>[\w/]{20,})",
        r"discord(?:app)?\.com/api/webhooks/\d+/(?P<secret>[\w-]{20,})",
        r"(?i:[?&](?:key|sig|x-amz-signature))=(?P<secret>(?=[\w%-]{0,64}\d)[\w%-]{20,})",
        r"\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]?[\"']?[^\s:]{1,64}:(?P<secret>[^\s\"']+)",
        r"\b(?:mysql|mysqldump|mariadb)\b[^\n]{0,200}? -p[\"']?(?P<secret>[^\s\"']{3,})",
        r"\bsshpass -p ?[\"']?(?P<secret>[^\s\"']+)",
        r"(?i:\bidentified by) [\"'](?P<secret>[^\"'\n]{1,128})[\"']",
    )
)


def find_formatted(text: str) -> Iterator[Span]:
    for pattern in FORMATS:
        for match in pattern.finditer(text):
            yield match.span("secret" if pattern.groups else 0)
