import os

from oralsite.serving import ready_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "oralsite.settings")
application = ready_application()
