from oralsite.archiving import leave_out
from oralsite.files.models import StoredFile

leave_out(StoredFile, because="An archive lists its own files' hashes, and an import stores them anew.")
