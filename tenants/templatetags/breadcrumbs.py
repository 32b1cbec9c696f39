from typing import Any

from django.template import Context, Library

register = Library()


@register.inclusion_tag("admin/tenant/breadcrumbs.html", takes_context=True)
def breadcrumbs(context: Context) -> dict[str, Any]:
    """The page's section and entry in the sidebar, then, on a page below that entry, `crumb` or the title."""
    last = {"title": context.get("crumb") or context.get("title")}
    for section in context.get("sidebar_navigation") or ():
        for item in section["items"]:
            if item["active"]:
                below = [] if context["request"].path == item["link"] else [last]
                return {"parts": [{"title": section["title"]}, item, *below]}
    return {"parts": [last]}
