from oralsite.archiving import Table, archive, leave_out
from oralsite.projects.models import ApiToken, AuditEntry, Invitation, Membership, Project, Site, User

archive(Table(Site, furnished=True))
leave_out(Project, User, because="The manifest holds the project's settings, and people's names.")
leave_out(Membership, Invitation, ApiToken, because="Whoever imports the archive decides who may enter.")
leave_out(AuditEntry, because="It is the record of one installation, which a file must not add to.")
