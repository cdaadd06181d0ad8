/**
 * Real code for tests, downloaded into the ignored `.cache/` folder on first use.
 * The folders are shared between tests and runs: copy one before changing anything in it.
 */
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { userInfo } from "node:os";
import path from "node:path";
import { execa } from "execa";
import { assetPath } from "../../src/workspace/locations";

const DOWNLOADS = assetPath(".cache/third-party");

/** Every Debian mirror carries several releases, so any Debian machine can test the same code. */
const DEBIAN_RELEASE = "bookworm";

/** Tests take these unpatched for a known bug, which another version may not have. */
const BUGGY_VERSIONS: Record<string, string> = { md4c: "0.4.8", cjson: "1.7.15" };

/** The source of a Debian package: with the distribution's patches, or as its authors released it. */
export function debianSource(name: string, { patched }: { patched: boolean }): Promise<string> {
  const folderName = `debian-${name}-${patched ? "patched" : "unpatched"}`;
  return downloadOnce(folderName, async (scratch, destination) => {
    const aptGet = await privateApt(scratch);
    await aptGet("update");
    await aptGet("source", "--only-source", "--download-only", ...(patched ? [] : ["--tar-only"]), name);

    const files = await readdir(scratch);
    const file = files.find((entry) => (patched ? /\.dsc$/ : /\.orig\.tar\.\w+$/).test(entry));
    if (!file) throw new Error(`The source package ${name} has no file to unpack: ${files.join(", ")}`);
    if (patched) {
      await execa("dpkg-source", ["--no-copy", "--extract", file, destination], { cwd: scratch });
      return;
    }
    const wanted = BUGGY_VERSIONS[name];
    if (wanted && !file.startsWith(`${name}_${wanted}.`)) {
      throw new Error(`This test needs ${name} ${wanted}, and this distribution has ${file}. Run it on Debian.`);
    }
    await mkdir(destination);
    await execa("tar", ["-xf", file, "-C", destination, "--strip-components=1"], { cwd: scratch });
  });
}

/** A wheel from PyPI, unpacked as in `site-packages` and without its dependencies. */
export function pypiPackage(name: string, version: string): Promise<string> {
  return downloadOnce(`pypi-${name}-${version}`, async (_scratch, destination) => {
    const options = ["--no-deps", "--no-compile", "--only-binary=:all:", "--target", destination];
    await execa("python3", ["-m", "pip", "install", ...options, `${name}==${version}`]);
  });
}

/** The source release of a package on PyPI, which unlike a wheel holds its tests and their data. */
export function pypiSource(name: string, version: string): Promise<string> {
  return downloadOnce(`pypi-source-${name}-${version}`, async (scratch, destination) => {
    const options = ["--no-deps", `--no-binary=${name}`, "--dest", scratch];
    await execa("python3", ["-m", "pip", "download", ...options, `${name}==${version}`]);
    await mkdir(destination);
    await execa("tar", ["-xzf", `${name}-${version}.tar.gz`, "-C", destination, "--strip-components=1"], {
      cwd: scratch,
    });
  });
}

/** A wheel from PyPI as if it were a checkout, with what it needs in a `.venv`. */
export function pypiProject(name: string, version: string): Promise<string> {
  return downloadOnce(`pypi-project-${name}-${version}`, async (_scratch, destination) => {
    await cp(await pypiPackage(name, version), destination, { recursive: true });
    const python = path.join(destination, ".venv/bin/python");
    await execa("python3", ["-m", "venv", "--without-pip", path.join(destination, ".venv")]);
    await execa("python3", ["-m", "pip", "--python", python, "install", "--only-binary=:all:", `${name}==${version}`]);
  });
}

/** A package from npm, unpacked as in `node_modules/NAME` and without its dependencies. None of its scripts run. */
export function npmPackage(name: string, version: string): Promise<string> {
  return downloadOnce(`npm-${name.replace("/", "-")}-${version}`, async (scratch, destination) => {
    const { stdout } = await execa("npm", ["pack", "--silent", "--ignore-scripts", `${name}@${version}`], {
      cwd: scratch,
    });
    await mkdir(destination);
    await execa("tar", ["-xzf", stdout.trim(), "-C", destination, "--strip-components=1"], { cwd: scratch });
  });
}

/** The `node_modules` of some `NAME@VERSION`, each with its own dependencies inside it. None of their scripts run. */
export async function npmInstallation(packages: readonly string[]): Promise<string> {
  const digest = createHash("sha1").update(packages.join()).digest("hex").slice(0, 8);
  const folder = await downloadOnce(`npm-installation-${digest}`, async (scratch, destination) => {
    const options = ["--install-strategy=nested", "--ignore-scripts", "--no-audit", "--no-fund"];
    await execa("npm", ["install", "--prefix", destination, ...options, ...packages], { cwd: scratch });
  });
  return path.join(folder, "node_modules");
}

/** Workers that race each fill a folder of their own, and the first rename wins. */
async function downloadOnce(
  name: string,
  fill: (scratch: string, destination: string) => Promise<void>,
): Promise<string> {
  const folder = path.join(DOWNLOADS, name);
  if (existsSync(folder)) return folder;

  await mkdir(DOWNLOADS, { recursive: true });
  const scratch = await mkdtemp(path.join(DOWNLOADS, "partial-"));
  try {
    const filled = path.join(scratch, "unpacked");
    await fill(scratch, filled);
    await rename(filled, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return folder;
}

/** An apt-get with source lists and state of its own, so it needs no root and no earlier update. */
async function privateApt(folder: string): Promise<(...args: string[]) => Promise<unknown>> {
  const lists = path.join(folder, "lists");
  const sources = path.join(folder, "sources");
  await mkdir(path.join(lists, "partial"), { recursive: true });
  await mkdir(sources);
  await writeFile(path.join(sources, "source-packages.list"), await sourceLine());

  const settings = {
    "Dir::Etc::SourceList": "/dev/null",
    "Dir::Etc::SourceParts": sources,
    "Dir::State::Lists": lists,
    "Dir::Cache": folder,
    "APT::Sandbox::User": userInfo().username,
    "APT::Update::Error-Mode": "any",
    "Acquire::Retries": "3",
  };
  const options = Object.entries(settings).map(([key, value]) => `--option=${key}=${value}`);
  return (...args) => execa("apt-get", [...options, ...args], { cwd: folder });
}

/** The `deb-src` line for the mirror that this machine takes its own packages from. */
async function sourceLine(): Promise<string> {
  const osRelease = await readFile("/etc/os-release", "utf8").catch(() => "");
  const field = (key: string) => new RegExp(`^${key}="?([^"\\n]+)`, "m").exec(osRelease)?.[1];
  const ubuntuRelease = field("UBUNTU_CODENAME");
  const ownRelease = ubuntuRelease ?? (field("ID") === "debian" && field("VERSION_CODENAME"));
  if (!ownRelease) {
    throw new Error("This test downloads a Debian source package. Run it on Debian or Ubuntu.");
  }

  const { stdout } = await execa("apt-get", [
    "indextargets",
    "--no-release-info",
    "--format=$(REPO_URI)",
    `Release: ${ownRelease}`,
    "Component: main",
  ]);
  const mirror = stdout.split("\n")[0];
  if (!mirror) throw new Error(`apt has no mirror for "${ownRelease} main". Add one to its sources.`);

  // Ubuntu's mirrors do not carry Debian's releases, so there the package is Ubuntu's own.
  const [vendor, suite] = ubuntuRelease
    ? ["ubuntu", `${ubuntuRelease} main universe`]
    : ["debian", `${DEBIAN_RELEASE} main`];
  return `deb-src [signed-by=/usr/share/keyrings/${vendor}-archive-keyring.gpg] ${mirror} ${suite}\n`;
}
