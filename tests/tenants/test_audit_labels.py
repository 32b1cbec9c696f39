import re

from tenants.admin.audit_labels import ACTIONS
from tenants.models import AuditEvent
from tests.catalogue import ROOT, SOURCES
from tests.operators import new_operator, page_url, signed_in


def test_every_action_in_the_source_has_a_label():
    source = "".join(path.read_text(encoding="utf-8") for name in SOURCES for path in (ROOT / name).rglob("*.py"))
    written = {*re.findall(r'action="(\w+\.\w+)"', source)}
    written |= {f"memory.{name}" for name in re.findall(r'changes\.save\(\w+, "(\w+)"', source)}
    assert {"tenant.created", "memory.corrected"} <= written <= set(ACTIONS)


def test_the_log_is_read_and_searched_in_the_operators_language(tenant):
    client, log = signed_in(new_operator(tenant)), page_url(AuditEvent, "changelist")
    assert "tenant.created" not in client.get(log).text
    for term in ("Tenant created", "tenant.created"):
        assert [event.action for event in client.get(log, {"q": term}).context["cl"].result_list] == ["tenant.created"]
    chinese = client.get(log, headers={"Accept-Language": "zh-hans"}).text
    assert ("Tenant created" in client.get(log).text, "Tenant created" in chinese) == (True, False)
