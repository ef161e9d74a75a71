from allauth.account import views as allauth
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from django.urls import path, re_path

from frontend.pages.accounts import administration, single_sign_on, views

urlpatterns = [
    path("sign-in/", allauth.login, name="account_login"),
    path("sign-in/code/", mfa.authenticate, name="mfa_authenticate"),
    path("sign-in/<slug:provider_id>/start/", single_sign_on.start, name="openid_connect_login"),
    path("sign-in/<slug:provider_id>/callback/", single_sign_on.callback, name="openid_connect_callback"),
    path("sign-in/cancelled/", single_sign_on.cancelled, name="socialaccount_login_cancelled"),
    path("sign-out/", allauth.logout, name="account_logout"),
    path("inactive/", allauth.account_inactive, name="account_inactive"),
    path("join/<str:token>/", views.join, name="join"),
    path("password/", allauth.password_change, name="account_change_password"),
    path("password/set/", allauth.password_set, name="account_set_password"),
    path("password/reset/", views.reset_password, name="account_reset_password"),
    path("password/reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    path(
        "password/reset/done/",
        allauth.password_reset_from_key_done,
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^password/reset/key/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        allauth.password_reset_from_key,
        name="account_reset_password_from_key",
    ),
    path("account/", views.account, name="account"),
    path("account/details/", views.details, name="account-details"),
    path("account/tokens/", views.new_token, name="token-new"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke, name="token-revoke"),
    path("account/confirm/", allauth.reauthenticate, name="account_reauthenticate"),
    path("account/confirm/code/", mfa.reauthenticate, name="mfa_reauthenticate"),
    path("account/two-step/", mfa.index, name="mfa_index"),
    path("account/two-step/on/", totp.activate_totp, name="mfa_activate_totp"),
    path("account/two-step/off/", totp.deactivate_totp, name="mfa_deactivate_totp"),
    path("account/two-step/codes/", codes.view_recovery_codes, name="mfa_view_recovery_codes"),
    path("account/two-step/codes/new/", codes.generate_recovery_codes, name="mfa_generate_recovery_codes"),
    path(
        "account/two-step/codes/download/", codes.download_recovery_codes, name="mfa_download_recovery_codes"
    ),
    path("system/", administration.system, name="system"),
    path("system/accounts/", administration.accounts, name="system-accounts"),
    path("system/accounts/<int:user_id>/", administration.change_account, name="system-account"),
]
