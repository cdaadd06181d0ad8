import type { WaiveRequest, WaiveResult } from "../protocol/verify";
import type { Services } from "./runner";

export interface WaiveApi {
  /** Accepts survivors, lines or findings of a verification. It is the user's decision, so no model's tool calls it. */
  waive(request: WaiveRequest): Promise<WaiveResult>;
}

export function waiveApi({ workspace }: Services): WaiveApi {
  return { waive: async (request) => (await import("../verify/waivers/waive")).waive(workspace, request) };
}
