// The entry of the thread that reads stored results. `OverviewReader` is the other end.
import { serve } from "../code/thread";
import { readCoverage } from "../run/results";
import { Workspace } from "../workspace/workspace";
import { readOverview } from "./overview";

const methods = {
  overview: (roots: string[]) => readOverview(new Workspace({ roots })),
  coverage: (roots: string[], ids: string[]) => readCoverage(new Workspace({ roots }), ids),
};

export type OverviewMethods = typeof methods;

serve(methods);
