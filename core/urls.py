from django.urls import path
from django.views.decorators.http import require_POST
from django.views.i18n import set_language

from core.views import audit, jobs, provider, reset, second_factor, signin, signin_settings, tokens, users

urlpatterns = [
    path("setup/", signin.setup, name="setup"),
    path("sign-in/", signin.sign_in, name="sign-in"),
    path("sign-in/code/", second_factor.ask_for_code, name="sign-in-code"),
    path("sign-in/provider/", provider.start, name="provider-start"),
    path("sign-in/provider/callback/", provider.finish, name="provider-callback"),
    path("sign-out/", signin.sign_out, name="sign-out"),
    path("password/", signin.change_password, name="password"),
    path("password/reset/", reset.ask_for_link, name="password-reset"),
    path("password/reset/<str:uidb64>/<str:token>/", reset.follow_link, name="password-reset-link"),
    path("second-factor/", second_factor.manage, name="second-factor"),
    path("language/", require_POST(set_language), name="set_language"),
    path("users/", users.list_users, name="users"),
    path("users/new/", users.add_user, name="user-new"),
    path("users/<int:pk>/", users.edit_user, name="user"),
    path("users/<int:pk>/password/", users.set_user_password, name="user-password"),
    path("users/<int:pk>/second-factor/reset/", users.reset_second_factor, name="user-factor-reset"),
    path("users/sign-in/", signin_settings.show, name="sign-in-settings"),
    path("users/sign-in/second-factor/", signin_settings.set_policy, name="factor-policy"),
    path("users/sign-in/mappings/<int:pk>/remove/", signin_settings.remove, name="mapping-remove"),
    path("tokens/", tokens.list_tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="token-revoke"),
    path("audit/", audit.list_entries, name="audit"),
    path("audit/export.<str:format>", audit.export, name="audit-export"),
    path("audit/verify/", audit.verify, name="audit-verify"),
    path("jobs/", jobs.list_jobs, name="jobs"),
    path("jobs/<int:pk>/retry/", jobs.retry, name="job-retry"),
]
