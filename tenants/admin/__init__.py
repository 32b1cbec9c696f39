from tenants.admin import audit, keys, members, namespaces, policy

__all__ = ["audit", "keys", "members", "namespaces", "policy"]
