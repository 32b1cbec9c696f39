import pytest

from memories.language.tool_output import is_tool_error

FAILURES = [
    "Error: no such order",
    "[ERROR] disk full",
    "Failed to connect",
    "Traceback (most recent call last):\n  File …",
    "requests.ConnectionError: refused",
    "HTTP 503 Service Unavailable",
    '{"error": {"code": 4}}',
    '{"ok": false}',
    "错误：找不到订单",
    "调用失败，请重试",
]
RESULTS = [
    "Error rate is 0.2% this week",
    "3 builds failed",
    '{"error": null}',
    '{"errors": []}',
    "错误率为百分之二",
    "",
]


@pytest.mark.parametrize("text", [*FAILURES, *RESULTS])
def test_a_failure_is_told_from_a_result_that_speaks_of_errors(text):
    assert is_tool_error(text) == (text in FAILURES)
