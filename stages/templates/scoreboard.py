"""Compares the design with the reference model, one clock cycle at a time."""

from bench import PARAMETERS, Bench, Sample
from reference_model import ReferenceModel  # type: ignore[import-not-found]


class Scoreboard:
    """Create it straight after `start()`, while the design is in its reset state."""

    def __init__(self, tb: Bench) -> None:
        self.tb = tb
        self.model = ReferenceModel(dict(PARAMETERS))

    async def cycle(self, **inputs: int) -> Sample:
        """Drive one cycle, check the outputs, and return the ports before the edge."""
        self.tb.drive(**inputs)
        seen = await self.tb.tick()
        for port, expected in self.model.step(seen).items():
            self.tb.expect(port, expected, seen)
        return seen
