import { idOf } from "../../src/verify/statements";
import type { ScriptedReply } from "../support/scripted-model";
import { call, complete, reply, write } from "./flow-fixtures";

export const OUT = "verification/token_bucket";

const CHECKPOINTS = `## <FG-BUCKET>
### <FC-SPEND>
- <CK-GRANT> An affordable request is granted. ${idOf("`grant` is high exactly when `request` is high, `drain` is low and `level` is at least `cost`.")}
- <CK-REFUSE> A request that costs too much is refused.
### <FC-EARN>
- <CK-WHILE-FULL-AND-SPENDING> A tick and a paid request while full.
### <FC-DRAIN>
- <CK-DRAIN> Drain empties the bucket: "after the clock edge the bucket is empty".
`;

const ENV = `import random


def random_inputs():
    return dict(tick=random.getrandbits(1), request=random.getrandbits(1), cost=random.randrange(8),
                drain=int(random.random() < 0.02), rst_n=int(random.random() > 0.05))
`;

const SMOKE = `import cocotb
from bench import PARAMETERS, start


@cocotb.test()
async def test_reset(dut):
    tb = await start(dut)
    tb.expect("level", PARAMETERS["CAPACITY"])
`;

const MODEL = `class ReferenceModel:
    def __init__(self, parameters):
        self.capacity = self.level = parameters["CAPACITY"]

    def step(self, ports):
        grant = int(ports.request and not ports.drain and self.level >= ports.cost)
        expected = {"grant": grant, "level": self.level, "full": int(self.level == self.capacity)}
        if not ports.rst_n:
            self.level = self.capacity
        elif ports.drain:
            self.level = 0
        else:
            self.level = min(self.capacity, self.level - grant * ports.cost + ports.tick)
        return expected
`;

const COVERAGE = `from bench import checkpoint

checkpoint("FG-BUCKET/FC-SPEND/CK-GRANT", lambda s: s.request and s.cost <= s.level)
checkpoint("FG-BUCKET/FC-SPEND/CK-REFUSE", lambda s: s.request and s.cost > s.level)
checkpoint("FG-BUCKET/FC-EARN/CK-WHILE-FULL-AND-SPENDING", lambda s: s.full and s.tick and s.request and s.cost)
checkpoint("FG-BUCKET/FC-DRAIN/CK-DRAIN", lambda s: s.drain)
`;

const HEADER =
  "import cocotb\nfrom bench import start\nfrom env import random_inputs\nfrom scoreboard import Scoreboard\n";

const DIRECTED = `${HEADER}

@cocotb.test()
async def test_spend_and_drain(dut):
    board = Scoreboard(await start(dut))
    await board.cycle(request=1, cost=7)
    await board.cycle()
    await board.cycle(drain=1)
    await board.cycle(drain=0, request=0)


@cocotb.test()
async def test_earn_while_full(dut):
    board = Scoreboard(await start(dut))
    await board.cycle(request=1, cost=3, tick=1)
    await board.cycle(request=0, tick=0)
`;

const RANDOM = `${HEADER}

@cocotb.test()
async def test_traffic(dut):
    board = Scoreboard(await start(dut))
    for _ in range(500):
        await board.cycle(**random_inputs())
`;

const BUGS = `<FG-BUCKET> <FC-EARN> <CK-WHILE-FULL-AND-SPENDING>
## <BG-token-lost-95>
- Summary: A token earned while <b>spending</b> from a full bucket is lost.
- Spec: "a granted request removes cost tokens, then tick adds one"
- Location: token_bucket.sv:21
- Cause: The limit is applied before the request is paid.
- <TC-test_directed.py::test_earn_while_full>
`;

/** The ten stages on the token bucket example, as a model that finds its bug would go through them. */
export const TOKEN_BUCKET_SCRIPT: ScriptedReply[] = [
  reply(
    call("ReadTextFile", { path: "token_bucket.sv" }),
    write(`${OUT}/plan.md`, "## Scope\nAll.\n## Risks\nLimits.\n## Strategy\nA model.\n"),
    complete,
  ),
  reply(write(`${OUT}/interface.md`, "clk rst_n tick drain request cost grant level full"), complete),
  reply(write(`${OUT}/checkpoints.md`, CHECKPOINTS), complete),
  reply(write(`${OUT}/env.py`, ENV), write(`${OUT}/test_smoke.py`, SMOKE), complete),
  reply(write(`${OUT}/reference_model.py`, MODEL), complete),
  reply(write(`${OUT}/coverage_model.py`, COVERAGE), complete),
  reply(
    write(`${OUT}/test_directed.py`, DIRECTED),
    call("RunTestCases", { tests: [`${OUT}/test_directed.py::test_spend_and_drain`] }),
    complete,
  ),
  reply(write(`${OUT}/bugs.md`, BUGS), complete),
  reply(
    write(`${OUT}/test_random.py`, RANDOM),
    write(`${OUT}/bugs.md`, `${BUGS}- <TC-test_random.py::test_traffic>\n`),
    complete,
  ),
  reply(write(`${OUT}/summary.md`, "## Result\nOne bug.\n## Not verified\nOther capacities.\n"), complete),
];
