import fc from "fast-check";
import { expect, test } from "vitest";
import {
  afterSlice,
  type Budget,
  nextSlice,
  roomIn,
  type Slice,
  type Standing,
} from "../../../src/fuzz/campaign/schedule";

const MINUTE: Budget = { seconds: 60, cores: 2 };
const fresh: Standing = { exposure: 1, slices: 0, spent: 0, covered: 0, gain: 0, isOver: false };
const tried = (more: Partial<Standing> = {}): Standing => ({ ...fresh, slices: 1, spent: 3, covered: 100, ...more });
const slice = (target: number, seconds: number, cores = 1): Slice => ({ target, seconds, cores });

test.each<[string, Standing[], Slice[], Slice | undefined]>([
  ["the best starts", [fresh, fresh], [], slice(0, 3)],
  ["the next takes the free core", [fresh, fresh], [slice(0, 3)], slice(1, 3)],
  ["no core is free", [fresh, fresh, fresh], [slice(0, 3), slice(1, 3)], undefined],
  ["each has a first slice before any has a second", [tried({ gain: 900 }), fresh], [], slice(1, 3)],
  ["then the one that gains goes on", [tried(), tried({ gain: 50 })], [], slice(1, 9)],
  ["of two that do not, the larger", [tried({ covered: 4 }), tried()], [], slice(1, 9)],
  ["one that has had much time waits", [tried({ spent: 50, gain: 5 }), tried()], [], slice(1, 9)],
  ["the last one left gets both cores", [tried({ isOver: true }), tried()], [], slice(1, 9, 2)],
  ["a target never runs twice at once", [tried({ isOver: true }), tried()], [slice(1, 9)], undefined],
  ["the last seconds are split between the cores", [tried({ spent: 56 }), tried({ spent: 58 })], [], slice(0, 3)],
  ["running slices count as spent", [tried({ spent: 55 }), tried({ spent: 56 })], [slice(0, 9)], undefined],
  ["all are over", [tried({ isOver: true })], [], undefined],
])("%s", (_, standings, running, next) => {
  expect(nextSlice(standings, running, MINUTE)).toEqual(next);
});

test.each<[Budget, number]>([
  [{ seconds: 1, cores: 1 }, 1],
  [{ seconds: 1, cores: 4 }, 4],
  [MINUTE, 16],
  [{ seconds: 600, cores: 8 }, 192],
])("%j has room for %i targets", (budget, room) => {
  expect(roomIn(budget)).toBe(room);
});

test("a target beyond the room waits until another is over", () => {
  const budget = { seconds: 5, cores: 1 };
  expect(nextSlice([tried({ spent: 2 }), fresh], [], budget)?.target).toBe(0);
  expect(nextSlice([tried({ spent: 2, isOver: true }), fresh], [], budget)?.target).toBe(1);
});

/** Plays a campaign on a clock, with targets whose coverage grows by `rates` a second. */
function play(rates: number[], budget: Budget) {
  const standings = rates.map(() => fresh);
  const running = new Map<Slice, number>();
  let now = 0;
  let mostCores = 0;
  for (;;) {
    const next = nextSlice(standings, [...running.keys()], budget);
    if (next) running.set(next, now + next.seconds);
    mostCores = Math.max(
      mostCores,
      [...running.keys()].reduce((sum, { cores }) => sum + cores, 0),
    );
    if (next) continue;
    const [ended, at] = [...running].sort((a, b) => a[1] - b[1])[0] ?? [];
    if (!ended) return { spent: standings.map(({ spent }) => spent), mostCores };
    now = at ?? now;
    running.delete(ended);
    const [standing = fresh, spent] = [standings[ended.target], ended.seconds * ended.cores];
    const covered = Math.max(50, standing.covered) + spent * (rates[ended.target] ?? 0);
    standings[ended.target] = afterSlice(standing, { spent, covered, isOver: false });
  }
}

test("a target that keeps gaining gets most of the time, and the others keep some", () => {
  const [stalled = 0, gaining = 0] = play([0, 10, 0], { seconds: 600, cores: 1 }).spent;
  expect(gaining).toBeGreaterThan(400);
  expect(stalled).toBeGreaterThan(10);
});

test("the time is used up and never overrun, on no more cores than were given", () => {
  const budgets = fc.record({
    seconds: fc.constantFrom(0.5, 1, 2.5, 7, 60, 200),
    cores: fc.integer({ min: 1, max: 8 }),
  });
  fc.assert(
    fc.property(fc.array(fc.nat(20), { minLength: 1, maxLength: 30 }), budgets, (rates, budget) => {
      const { spent, mostCores } = play(rates, budget);
      const left = spent.reduce((seconds, each) => seconds - each, budget.seconds * budget.cores);
      expect(left).toBeGreaterThan(-0.02);
      expect(left).toBeLessThan(1);
      expect(mostCores).toBeLessThanOrEqual(budget.cores);
    }),
    { seed: 1 },
  );
});
