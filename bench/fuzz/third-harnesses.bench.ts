import type { Benchmark } from "../figures";
import { THIRD_SET } from "./support/harness-sets";
import { measureHarnesses } from "./support/working-harnesses";

const benchmark: Benchmark = () => measureHarnesses(THIRD_SET);
export default benchmark;
