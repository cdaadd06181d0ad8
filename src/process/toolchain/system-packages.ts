import type { Recipe, Step } from "./install-step";
import { findProgram, type Machine } from "./machine";
import { probe } from "./probe";
import { shellWords } from "./shell-words";

type Software =
  | "clang"
  | "llvm"
  | "sanitizer runtime"
  | "libstdc++"
  | "lld"
  | "bubblewrap"
  | "micromamba"
  | "chromium"
  | "dpkg-source"
  | "flex and bison"
  | "pip";

/** Software from the system's package manager. `major` is set when it must match what is there. */
export interface SystemPackage {
  name: Software;
  major?: number;
}

interface PackageManager {
  program: string;
  refresh?: string[];
  install: string[];
  /** Added to `install` so that it asks no questions. */
  unattended: string[];
  environment?: string[];
  needsRoot: boolean;
  packages: Partial<Record<Software, string[]>>;
  /** The names to use for one major version, where the manager offers several side by side. */
  versioned?: Partial<Record<Software, (major: number) => string[]>>;
}

const PACKAGE_MANAGERS: PackageManager[] = [
  {
    program: "apt-get",
    refresh: ["update"],
    install: ["install"],
    unattended: ["--yes", "--no-install-recommends", "--option=DPkg::Lock::Timeout=300"],
    environment: ["DEBIAN_FRONTEND=noninteractive"],
    needsRoot: true,
    packages: {
      clang: ["clang"],
      llvm: ["llvm"],
      // A pattern may match nothing: before Debian 12 and Ubuntu 23.04 the runtime came with clang.
      "sanitizer runtime": ["?exact-name(libclang-rt-dev)"],
      "libstdc++": ["g++"],
      bubblewrap: ["bubblewrap"],
      chromium: ["chromium"],
      "flex and bison": ["flex", "bison"],
      "dpkg-source": ["dpkg-dev"],
      pip: ["python3-pip"],
    },
    versioned: {
      llvm: (major) => [`llvm-${major}`],
      "sanitizer runtime": (major) => [`libclang-rt-${major}-dev`],
      "libstdc++": (major) => [`libstdc++-${major}-dev`],
    },
  },
  {
    program: "dnf",
    install: ["install"],
    unattended: ["--assumeyes"],
    needsRoot: true,
    packages: {
      clang: ["clang"],
      llvm: ["llvm"],
      "sanitizer runtime": ["compiler-rt"],
      "libstdc++": ["libstdc++-devel"],
      bubblewrap: ["bubblewrap"],
      chromium: ["chromium"],
      "flex and bison": ["flex", "bison"],
      pip: ["python3-pip"],
    },
  },
  {
    // No refresh: on Arch, a refresh without a full upgrade can break the system.
    program: "pacman",
    install: ["-S"],
    unattended: ["--needed", "--noconfirm"],
    needsRoot: true,
    packages: {
      clang: ["clang"],
      llvm: ["llvm"],
      "sanitizer runtime": ["compiler-rt"],
      "libstdc++": ["gcc"],
      bubblewrap: ["bubblewrap"],
      chromium: ["chromium"],
      "flex and bison": ["flex", "bison"],
      pip: ["python-pip"],
    },
  },
  {
    program: "zypper",
    install: ["install"],
    unattended: ["--no-confirm"],
    needsRoot: true,
    packages: {
      clang: ["clang"],
      llvm: ["llvm"],
      "sanitizer runtime": ["clang"],
      "libstdc++": ["libstdc++-devel"],
      bubblewrap: ["bubblewrap"],
      chromium: ["chromium"],
      "flex and bison": ["flex", "bison"],
      pip: ["python3-pip"],
    },
  },
  {
    program: "brew",
    install: ["install"],
    unattended: [],
    needsRoot: false,
    packages: {
      clang: ["llvm"],
      llvm: ["llvm"],
      "sanitizer runtime": ["llvm"],
      lld: ["lld"],
      bubblewrap: ["bubblewrap"],
      micromamba: ["micromamba"],
      chromium: ["chromium"],
      "flex and bison": ["flex", "bison"],
      pip: ["python"],
    },
  },
];

/** The commands that install the packages, or nothing if this machine offers no way to. */
export async function packagesRecipe(wanted: SystemPackage[], machine: Machine): Promise<Recipe | undefined> {
  const manager = findPackageManager(machine);
  const names = manager ? packageNames(manager, wanted) : [];
  if (!manager || names.length === 0 || !canInstall(manager, machine)) return undefined;

  const sudo = manager.needsRoot && !machine.isRoot ? findProgram("sudo", machine) : undefined;
  const needsTerminal = sudo !== undefined && !(await probe(sudo, ["-n", "true"], machine)).ok;
  const prefix = [
    ...(sudo ? [sudo, ...(needsTerminal ? [] : ["-n"])] : []),
    // sudo drops the caller's variables, so they travel as arguments.
    ...(manager.environment ? ["env", ...manager.environment] : []),
  ];
  const step = (purpose: string, words: string[]): Step => {
    const [command = manager.path, ...args] = [...prefix, manager.path, ...words];
    return { purpose, command, args, needsTerminal, changesSystem: true };
  };

  const software = [...new Set(wanted.map(({ name }) => name))].join(", ");
  const install = step(`Install ${software} with ${manager.program}`, [
    ...manager.install,
    ...manager.unattended,
    ...names,
  ]);
  if (!manager.refresh) return { steps: [install] };
  // One unreachable third-party source fails a refresh, and does not matter to these packages.
  const refresh = { ...step("Refresh the package lists", manager.refresh), mayFail: true };
  return { steps: [refresh, install] };
}

/** How to install the packages by hand, and whether Faultline could do it instead. */
export function manualInstallAdvice(wanted: SystemPackage[], machine: Machine): { text: string; automatic: boolean } {
  const manager = findPackageManager(machine);
  const names = manager ? packageNames(manager, wanted) : [];
  if (!manager || names.length === 0) {
    const text =
      machine.platform === "darwin"
        ? "install Homebrew"
        : `install ${wanted.map(({ name }) => name).join(", ")} with your package manager`;
    return { text, automatic: false };
  }
  const command = shellWords([manager.program, ...manager.install, ...names]);
  if (!canInstall(manager, machine)) return { text: `run \`${command}\` as root`, automatic: false };
  const sudo = manager.needsRoot && !machine.isRoot ? "sudo " : "";
  return { text: `run \`${sudo}${command}\``, automatic: true };
}

/** The package manager of this machine, with the path of its program. */
export function findPackageManager(machine: Machine): (PackageManager & { path: string }) | undefined {
  for (const manager of PACKAGE_MANAGERS) {
    // Fink and MacPorts bring an apt-get of their own, with other package names.
    if (machine.platform === "darwin" && manager.program !== "brew") continue;
    const path = findProgram(manager.program, machine);
    if (path) return { ...manager, path };
  }
  return undefined;
}

function canInstall(manager: PackageManager, machine: Machine): boolean {
  return !manager.needsRoot || machine.isRoot || findProgram("sudo", machine) !== undefined;
}

function packageNames(manager: PackageManager, wanted: SystemPackage[]): string[] {
  const names = wanted.flatMap(({ name, major }) => {
    const versioned = major === undefined ? undefined : manager.versioned?.[name]?.(major);
    return versioned ?? manager.packages[name] ?? [];
  });
  return [...new Set(names)];
}
