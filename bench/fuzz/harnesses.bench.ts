import type { Benchmark } from "../figures";
import { FIRST_SET } from "./support/harness-sets";
import { measureHarnesses } from "./support/working-harnesses";

const benchmark: Benchmark = () => measureHarnesses(FIRST_SET);
export default benchmark;
