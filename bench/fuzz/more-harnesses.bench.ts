import type { Benchmark } from "../figures";
import { SECOND_SET } from "./support/harness-sets";
import { measureHarnesses } from "./support/working-harnesses";

const benchmark: Benchmark = () => measureHarnesses(SECOND_SET);
export default benchmark;
