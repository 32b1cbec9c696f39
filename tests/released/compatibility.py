"""Finds the changes to an OpenAPI schema that would break a program written against an earlier one."""

UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
ANY_TYPE = {"null", "boolean", "integer", "number", "string", "array", "object"}


def breaking_changes(old, new):
    """One line for each. A caller may send all that it could, and gets back nothing that it could not expect."""
    old, new = _inlined(old["paths"], old), _inlined(new["paths"], new)
    for path, operations in old.items():
        for method, before in operations.items():
            where = f"{method.upper()} {path}"
            if after := new.get(path, {}).get(method):
                yield from _operation(where, before, after)
            else:
                yield f"{where}: was removed"


def _inlined(node, document):
    if isinstance(node, list):
        return [_inlined(item, document) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        target = document
        for name in node["$ref"].split("/")[1:]:
            target = target[name]
        return _inlined(target, document)
    inlined = {name: _inlined(value, document) for name, value in node.items()}
    for part in inlined.pop("allOf", ()):
        inlined = part | inlined
    return inlined


def _operation(where, before, after):
    yield from _sent(f"{where} parameters", _parameters(before), _parameters(after))
    old_body, new_body = before.get("requestBody", {}), after.get("requestBody", {})
    if new_body.get("required") and not old_body.get("required"):
        yield f"{where}: now needs a body"
    yield from _contents(f"{where} body", old_body, new_body, _sent)
    for status, reply in before["responses"].items():
        if status in after["responses"]:
            yield from _contents(f"{where} {status}", reply, after["responses"][status], _received)
        elif status.startswith("2"):
            yield f"{where}: no longer answers {status}"


def _parameters(operation):
    parameters = operation.get("parameters", [])
    return {
        "properties": {f"{each['in']}:{each['name']}": each["schema"] for each in parameters},
        "required": [f"{each['in']}:{each['name']}" for each in parameters if each.get("required")],
    }


def _contents(where, before, after, compare):
    for media_type, content in before.get("content", {}).items():
        if media_type in after.get("content", {}):
            yield from compare(where, content["schema"], after["content"][media_type]["schema"])
        else:
            yield f"{where}: {media_type} was removed"


def _sent(where, old, new):
    if _has_variants(old, new):
        for variant in _variants(old):
            yield from min((list(_sent(where, variant, other)) for other in _variants(new)), key=len)
        return
    if lost := _beyond(old, new):
        yield f"{where}: no longer takes {lost}"
    tighter = [name for name in UPPER_BOUNDS if name in new and new[name] < old.get(name, float("inf"))]
    tighter += [name for name in LOWER_BOUNDS if name in new and new[name] > old.get(name, float("-inf"))]
    tighter += [name for name in ("pattern", "format") if name in new and new[name] != old.get(name)]
    yield from (f"{where}: {name} is stricter" for name in tighter)
    yield from (f"{where}.{name}: is now required" for name in {*new.get("required", ())} - {*old.get("required", ())})
    if "default" in old and old["default"] != new.get("default"):
        yield f"{where}: has another default"
    yield from _parts(where, old, new, _sent)


def _received(where, old, new):
    if _has_variants(old, new):
        for variant in _variants(new):
            yield from min((list(_received(where, other, variant)) for other in _variants(old)), key=len)
        return
    # A new value of an enumeration is no break: callers are told to expect them.
    if gained := _beyond({"type": new.get("type")}, {"type": old.get("type")}):
        yield f"{where}: may now be {gained}"
    optional = {*old.get("required", ())} - {*new.get("required", ())}
    yield from (f"{where}.{name}: may now be absent" for name in optional if name in new.get("properties", ()))
    yield from _parts(where, old, new, _received)


def _parts(where, old, new, compare):
    for name, part in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from compare(f"{where}.{name}", part, new["properties"][name])
        else:
            yield f"{where}.{name}: was removed"
    for name in ("items", "additionalProperties"):
        if isinstance(old.get(name), dict) and isinstance(new.get(name), dict):
            yield from compare(f"{where}[]", old[name], new[name])


def _has_variants(*schemas):
    return any("oneOf" in schema or "anyOf" in schema for schema in schemas)


def _variants(schema):
    return schema.get("oneOf") or schema.get("anyOf") or [schema]


def _beyond(one, other):
    """The types and values that one allows and the other does not."""
    extra = sorted(_types(one) - _types(other))
    if "enum" in other:
        extra += [repr(value) for value in one.get("enum", ["any value"]) if value not in other["enum"]]
    return ", ".join(extra)


def _types(schema):
    named = schema.get("type") or ANY_TYPE
    types = {named} if isinstance(named, str) else set(named)
    return types | {"integer"} if "number" in types else types
