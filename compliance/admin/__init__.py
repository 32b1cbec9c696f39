from compliance.admin import erasing, erasures, exports, imports, people, tenant, uploading

__all__ = ["erasing", "erasures", "exports", "imports", "people", "tenant", "uploading"]
