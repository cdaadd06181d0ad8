"""Compares the design with the reference model at every clock edge."""

from bench import PARAMETERS, Bench, Sample, predict
from reference_model import ReferenceModel  # type: ignore[import-not-found]


class Scoreboard:
    """Sees every edge since `start()`, whichever function ran it, so it cannot fall out of step."""

    def __init__(self, tb: Bench) -> None:
        self.tb = tb
        self.model = ReferenceModel(dict(PARAMETERS))
        tb.watch(self._compare)

    async def cycle(self, **inputs: int) -> Sample:
        """Drive one cycle, and return the ports before the edge."""
        self.tb.drive(**inputs)
        return await self.tb.tick()

    def _compare(self, seen: Sample, clock: str | None) -> None:
        for port, expected in predict(self.model, seen, clock).items():
            self.tb.expect(port, expected, seen)
