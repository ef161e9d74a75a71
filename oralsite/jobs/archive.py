from oralsite.archiving import leave_out
from oralsite.jobs.models import Worker

leave_out(Worker, because="Workers belong to an installation.")
