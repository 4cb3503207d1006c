"""Template filters and tags for owned work. Built in: no template needs to load them."""

from django import template
from django.template import Context
from django.template.loader import render_to_string

from apps.core.models import Owned
from apps.core.viewer import Viewer

register = template.Library()


@register.filter
def may_change(viewer: Viewer, thing: Owned) -> bool:
    return viewer.may_change(thing)


@register.filter
def kind(thing: Owned) -> str | None:
    """The name of a model in the addresses that archive, delete and share it."""
    return thing._meta.model_name


@register.filter
def noun(thing: Owned) -> str:
    return str(thing._meta.verbose_name)


@register.simple_block_tag(takes_context=True)
def owned_actions(context: Context, content: str, thing: Owned) -> str:
    """For those who may change it, the Share button and a menu that starts with `content`."""
    if not context["viewer"].may_change(thing):
        return ""
    own = {"thing": thing, "items": content}
    return render_to_string("components/owned_actions.html", own, context["request"])
