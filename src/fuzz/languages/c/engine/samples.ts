import path from "node:path";
import { fairShare, LARGEST_SAMPLE, mayBeSample, samplesIn } from "../../common/samples";
import type { Site } from "../../language";
import { simpleName } from "../cpp/names";
import { isHeader, isSource } from "../dialect";
import type { PlacedDefinition } from "../preprocessed";
import { byCloseness, type Project, sourceText } from "../project";
import { byteListsIn, stringsIn } from "./literals";

const MOST_FILES = 400;
const MOST_TEST_SOURCES = 60;
const MOST_LITERALS = 1500;
const TEST_SOURCE = /(?:^|[/_.-])(?:\w*tests?\w*|examples?|samples?|specs?)[/_.-]/i;

function fromDataFiles(project: Project, near: string): Promise<Buffer[]> {
  const isData = (file: string) =>
    mayBeSample(project.run.workspace.relative(file)) && !isSource(file) && !isHeader(file);
  return samplesIn(byCloseness(project, near, project.files.filter(isData)));
}

/** Unit tests hold their inputs as strings and byte lists. Those that name the target's code come first. */
async function fromTests(project: Project, near: string, names: readonly string[]): Promise<Buffer[]> {
  const isTest = (file: string) => isSource(file) && TEST_SOURCE.test(project.run.workspace.relative(file));
  const files = byCloseness(project, near, project.files.filter(isTest)).slice(0, MOST_FILES);
  const texts = await Promise.all(files.map((file) => sourceText(project, file)));
  const scored = texts.map((text) => ({ text, score: names.filter((name) => text.includes(name)).length }));
  const literals = scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_TEST_SOURCES)
    .map(({ text }) => {
      const found = [...stringsIn(text), ...byteListsIn(text)];
      const usable = found.filter(({ length }) => length > 1 && length <= LARGEST_SAMPLE);
      return [...new Map(usable.map((bytes) => [bytes.toString("latin1"), bytes])).values()];
    });
  return fairShare(literals, MOST_LITERALS);
}

/** Inputs to start from: the project's data files, the cases in its long texts, and the literals in its tests. */
export async function findSamples(
  project: Project,
  target: Site,
  code: readonly PlacedDefinition[],
): Promise<Buffer[]> {
  const near = project.run.workspace.absolute(target.file);
  const reached = code.filter(({ kind }) => kind === "function").map(({ name }) => name);
  const names = [...new Set([simpleName(target.function), path.parse(near).name, ...reached.slice(0, MOST_FILES)])];
  const samples = [...(await fromDataFiles(project, near)), ...(await fromTests(project, near, names))];
  return samples.filter(({ length }) => length > 0);
}
