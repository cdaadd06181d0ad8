import { readFileSync } from "node:fs";
import { decodeText } from "../../workspace/text";
import { isSupporting } from "../file-roles";
import { tellingWords, termsOfQuery } from "../words";
import type { Job } from "./indexer";

/** This much parses in a few seconds, which are worth a complete answer. */
const WAIT_FOR_ALL_BYTES = 3 * 1024 * 1024;
const FIRST_BYTES = 1024 * 1024;
const MOST_WORDS = 16;
const MOST_COUNTED = 8;
const TYPICAL_FILE_BYTES = 30_000;

/** The files to parse before a query is answered: all where they are few, or else those that use its words most. */
export function likeliestFor(query: string, jobs: Job[]): Job[] {
  if (jobs.reduce((bytes, { size }) => bytes + size, 0) <= WAIT_FOR_ALL_BYTES) return jobs;

  // The stem of "entry" and "entries" is "entri".
  const stems = termsOfQuery(query).map((term) => term.replace(/i$/, ""));
  const typed = tellingWords(query).map((word) => word.toLowerCase());
  const words = [...new Set([...stems, ...typed])].filter(Boolean).slice(0, MOST_WORDS);
  const counted = jobs.map((job) => {
    const text = `${job.path} ${job.buffer ?? textOf(job.absolute)}`.toLowerCase();
    return { job, counts: words.map((word) => occurrences(word, text)) };
  });
  const filesWith = (at: number) => counted.filter(({ counts }) => counts[at]).length;
  const rarities = words.map((_, at) => Math.log(1 + jobs.length / (1 + filesWith(at))));
  const scored = counted.map(({ job, counts }) => {
    const saturation = 0.5 + job.size / TYPICAL_FILE_BYTES;
    const score = counts.reduce((sum, count, at) => sum + ((rarities[at] ?? 0) * count) / (count + saturation), 0);
    return { job, score: isSupporting(job.path) ? score / 2 : score };
  });

  const first: Job[] = [];
  let room = FIRST_BYTES;
  for (const { job, score } of scored.sort((a, b) => b.score - a.score)) {
    if (score === 0 || room <= 0) break;
    first.push(job);
    room -= job.size;
  }
  return first;
}

function textOf(file: string): string {
  try {
    return decodeText(readFileSync(file)) ?? "";
  } catch {
    return "";
  }
}

function occurrences(word: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(word); at >= 0 && count < MOST_COUNTED; at = text.indexOf(word, at + 1)) count++;
  return count;
}
