from oralsite.refusal import Refusal


class EngineError(Refusal):
    """A model cannot be loaded or fitted. The message names the cause and is fit to show."""
