"""Addresses of the account pages."""

from django.urls import path

from apps.accounts.views import account, entry, health, owned, people, sharing

app_name = "accounts"
urlpatterns = [
    path("sign-in/", entry.sign_in, name="sign_in"),
    path("sign-out/", entry.sign_out, name="sign_out"),
    path("join/<token>/", entry.join, name="join"),
    path("reset/<uidb64>/<token>/", entry.reset, name="reset"),
    path("account/password/", account.password, name="password"),
    path("account/tokens/", account.tokens, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", account.revoke_token, name="revoke_token"),
    path("account/links/", sharing.links, name="links"),
    path("account/links/<int:pk>/revoke/", sharing.revoke_link, name="revoke_link"),
    path("people/", people.people, name="people"),
    path("people/<int:pk>/reset/", people.reset_link, name="reset_link"),
    path("people/<int:pk>/deactivate/", people.set_active, {"active": False}, name="deactivate"),
    path("people/<int:pk>/reactivate/", people.set_active, {"active": True}, name="reactivate"),
    path("people/invitations/<int:pk>/withdraw/", people.withdraw, name="withdraw"),
    path("share/<slug:kind>/<int:pk>/", sharing.share, name="share"),
    path("archive/<slug:kind>/<int:pk>/", owned.archive, {"archived": True}, name="archive"),
    path("restore/<slug:kind>/<int:pk>/", owned.archive, {"archived": False}, name="restore"),
    path("delete/<slug:kind>/<int:pk>/", owned.delete, name="delete"),
    path("health/", health.health, name="health"),
]
