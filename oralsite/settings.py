"""Settings. The environment variables that they read are listed in docs/deployment.md."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import environ

from oralsite.data_folder import open_data_folder, stored_secret
from oralsite.translation import gettext as _
from oralsite.variables import variable

env = environ.Env()


def _address(name: str, parse: Callable[[str], dict[str, object]], example: str) -> dict[str, object]:
    try:
        return variable(name, parse, {}, example)
    except SystemExit as refusal:
        advice = _("In the password, percent-encode any / # ? @ or percent sign.")
        raise SystemExit(f"{refusal} {advice}") from None


DATA_DIR = open_data_folder()
SECRET_KEY = env.str("ORALSITE_SECRET_KEY", default="") or stored_secret(DATA_DIR)
DEBUG = env.bool("ORALSITE_DEBUG", default=False)
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]

PUBLIC_URL = env.str("ORALSITE_URL", default="").rstrip("/")
if PUBLIC_URL:
    if (public := urlsplit(PUBLIC_URL)).scheme != "https" or not public.hostname or public.path:
        raise SystemExit(_("ORALSITE_URL must look like https://oralsite.example.org, with no path."))
    ALLOWED_HOSTS.append(public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    ALLAUTH_TRUSTED_PROXY_COUNT = variable("ORALSITE_PROXIES", int, 1, "1")

WEIGHTS_DIR = env.str("ORALSITE_WEIGHTS", default="")

# Ground floor first: steps registered by the apps run in this order.
INSTALLED_APPS = [
    "oralsite",
    "oralsite.projects",
    "oralsite.jobs",
    "oralsite.files",
    "annotations",
    "classifier",
    "raters",
    "frontend",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "django_filters",
    "django_rq",
    "rest_framework",
    "drf_spectacular",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "oralsite.middleware.policy.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "oralsite.middleware.reporting.request_log",
    "oralsite.middleware.policy.well_formed",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "oralsite.middleware.sign_in.SignInRules",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]

ROOT_URLCONF = "oralsite.urls"
FORM_RENDERER = "frontend.pages.form_renderer.TablerRenderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "django.templatetags.static",
                "frontend.templatetags.layout",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

database = _address("DATABASE_URL", env.db_url_config, "postgres://user:password@host/name")
if database:
    DATABASES = {"default": {**database, "CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / "oralsite.sqlite3",
            "CONN_MAX_AGE": None,
            # Writers queue for the lock at BEGIN; otherwise they fail when a read turns into a write.
            "OPTIONS": {
                "init_command": "PRAGMA secure_delete=ON; PRAGMA journal_mode=WAL; PRAGMA cache_size=-32000",
                "timeout": 20,
                "transaction_mode": "IMMEDIATE",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The pages come first, where jobs share their computer.
JOB_NICENESS = 10
REDIS_URL = env.str("REDIS_URL", default="")
RQ_QUEUES = {
    queue: {"URL": REDIS_URL, "SERIALIZER": "rq.serializers.JSONSerializer"}
    for queue in (("files", "training") if REDIS_URL else ())
}
if REDIS_URL:
    # Sign-in rate limits must count across processes.
    CACHES = {"default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}}

mail = _address("EMAIL_URL", env.email_url_config, "smtp+tls://user:password@host:587")
MAIL_CONFIGURED = bool(mail)
vars().update(mail)
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", default="oralsite@localhost")

FILES = env.str("ORALSITE_FILES", default="")
MEDIA_ROOT = DATA_DIR / "files"
FILE_UPLOAD_PERMISSIONS, FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o600, 0o700
STORAGES: dict[str, dict[str, object]] = {
    "default": {"BACKEND": "oralsite.files.storage.Folder"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if (bucket := urlsplit(FILES)).scheme == "s3":
    place = {"bucket_name": bucket.netloc, "location": bucket.path.strip("/")}
    STORAGES["default"] = {"BACKEND": "oralsite.files.s3.Bucket", "OPTIONS": place}
elif FILES:
    MEDIA_ROOT = Path(FILES).expanduser().resolve()
CACHE_DIR = DATA_DIR / "cache"
CACHE_BYTES = variable("ORALSITE_CACHE_GB", float, 20.0, "20") * 10**9
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0

AUTH_USER_MODEL = "projects.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {
        "NAME": "django.contrib.auth.password_validation.MinimumLengthValidator",
        "OPTIONS": {"min_length": 10},
    },
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "oralsite.projects.adapters.AccountAdapter"
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_UNIQUE_EMAIL = False
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[oralsite] "
IDLE_MINUTES = variable("ORALSITE_IDLE_MINUTES", int, 60, "60")

MFA_ADAPTER = "oralsite.projects.adapters.TotpAdapter"
MFA_ALLOW_UNVERIFIED_EMAIL = True
MFA_TOTP_ISSUER = "oralsite"
MFA_TOTP_TOLERANCE = 1

OIDC_URL = env.str("ORALSITE_OIDC_URL", default="")
SOCIALACCOUNT_ADAPTER = "oralsite.projects.adapters.OidcAdapter"
if OIDC_URL:
    if not (env.str("ORALSITE_OIDC_CLIENT_ID", default="") and env.str("ORALSITE_OIDC_SECRET", default="")):
        raise SystemExit(_("ORALSITE_OIDC_URL needs ORALSITE_OIDC_CLIENT_ID and ORALSITE_OIDC_SECRET."))
    provider = {
        "provider_id": "oidc",
        "name": env.str("ORALSITE_OIDC_NAME", default="single sign-on"),
        "client_id": env.str("ORALSITE_OIDC_CLIENT_ID"),
        "secret": env.str("ORALSITE_OIDC_SECRET"),
        "settings": {"server_url": OIDC_URL, "oauth_pkce_enabled": True},
    }
    SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": [provider]}}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "oralsite.api.base.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "oralsite",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "APPEND_COMPONENTS": {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    "SECURITY": [{"token": []}],
    # Choices stay where they are used, so they need no names.
    "POSTPROCESSING_HOOKS": [],
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
}

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "oralsite.logs.JsonFormatter"}},
    # Debugging shows messages whole, patient data and all.
    "handlers": {"stderr": {"class": "logging.StreamHandler"} | ({} if DEBUG else {"formatter": "json"})},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR"},
        "oralsite": {"level": "INFO" if PUBLIC_URL or REDIS_URL else "WARNING"},
        "pyvips": {"level": "ERROR"},
        "waitress.queue": {"level": "ERROR"},
    },
}
