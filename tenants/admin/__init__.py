from tenants.admin import audit, keys, members, namespaces

__all__ = ["audit", "keys", "members", "namespaces"]
