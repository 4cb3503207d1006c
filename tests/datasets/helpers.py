from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from apps.datasets.models import Draft

PLANTS = (
    b"id,height,colour,zone,kind\n"
    + b"".join(
        b"%d,%.1f,%s,%d,%s\n" % (n, 1 + n * 7 % 31 / 10, colour, n % 3, kind)
        for n, (colour, kind) in enumerate(
            [(b"red", b"herb"), (b"green", b"tree"), (b"green", b"herb"), (b"red", b"tree")] * 8, 1
        )
    )
    + b"33,NA,Red,1,herb\n"
)


def file_of(content, name="plants.csv"):
    return SimpleUploadedFile(name, content)


def upload(client, content=PLANTS, name="plants.csv", dataset=None):
    """The draft that an upload through the page makes."""
    url = reverse("datasets:upload_version", args=[dataset.pk]) if dataset else "/datasets/upload/"
    client.post(url, {"file": file_of(content, name)})
    return Draft.objects.latest("pk")


def correct(client, draft, **change):
    response = client.post(draft.get_absolute_url(), change)
    draft.refresh_from_db()
    return response


def save(client, draft, name="plants"):
    client.post(reverse("datasets:save", args=[draft.pk]), {"name": name})
    draft.refresh_from_db()
    return draft.version


def reopen(client, version):
    client.post(reverse("datasets:correct", args=[version.dataset_id, version.number]))
    return Draft.objects.latest("pk")
