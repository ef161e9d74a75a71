from oralsite.refusal import Refusal


class PlanError(Refusal):
    """An experiment cannot run as asked. The message is for a clinician, and says what to change."""
