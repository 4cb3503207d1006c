"""A page of the manual, or a file that one of them refers to."""

from django.http import FileResponse, Http404, HttpResponseBase
from django.shortcuts import render

from apps.core.access import Request, shareable
from apps.manual import pages


@shareable
def page(request: Request, file: str = pages.FIRST_PAGE) -> HttpResponseBase:
    if file not in pages.files():
        raise Http404
    if not file.endswith(".md"):
        return FileResponse(pages.files()[file].open("rb"), as_attachment=file.endswith(".ipynb"))
    return render(request, "manual/page.html", {"page": pages.page(file)})
