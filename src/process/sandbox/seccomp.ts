// A filter in classic BPF, as seccomp(2) describes it. Namespaces alone leave these ways out of the sandbox.

const LOAD = 0x20;
const JUMP_IF_EQUAL = 0x15;
const JUMP_IF_AT_LEAST = 0x35;
const RETURN = 0x06;
/** Offsets in `struct seccomp_data`. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16 };
const ALLOW = 0x7fff0000;
const REFUSE = 0x00050000 | 1; // EPERM
/** On x86-64, the same calls again under other numbers. */
const X32_CALLS = 0x40000000;
/** io_uring opens sockets and makes links by itself. */
const IO_URING_SETUP = 425;
/** IPv4, IPv6 and netlink, which reach only the sandbox's own loopback. Unix and VM sockets reach the host. */
const SOCKET_FAMILIES = [2, 10, 16];

const ARCHITECTURES: Partial<Record<string, { id: number; socket: number; keyring: number[]; symlink: number[] }>> = {
  x64: { id: 0xc000003e, socket: 41, keyring: [248, 249, 250], symlink: [88, 266] },
  arm64: { id: 0xc00000b7, socket: 198, keyring: [217, 218, 219], symlink: [36] },
};

type Instruction = [code: number, value: number, skipIfTrue?: number, skipIfFalse?: number];

function returnIf(test: number, value: number, verdict: number): Instruction[] {
  return [
    [test, value, 0, 1],
    [RETURN, verdict],
  ];
}

/**
 * Refuses Unix sockets, the kernel's keyring and, unless `makesLinks`, symbolic links: one that a program left among
 * its results would have Faultline read or write any file for it. Undefined on other processors.
 */
export function seccompFilter(makesLinks: boolean): Uint8Array | undefined {
  const calls = ARCHITECTURES[process.arch];
  if (!calls) return undefined;
  const refused = [IO_URING_SETUP, ...calls.keyring, ...(makesLinks ? [] : calls.symlink)];
  const program: Instruction[] = [
    [LOAD, FIELD.architecture],
    [JUMP_IF_EQUAL, calls.id, 1, 0],
    [RETURN, REFUSE],
    [LOAD, FIELD.call],
    ...returnIf(JUMP_IF_AT_LEAST, X32_CALLS, REFUSE),
    ...refused.flatMap((call) => returnIf(JUMP_IF_EQUAL, call, REFUSE)),
    [JUMP_IF_EQUAL, calls.socket, 1, 0],
    [RETURN, ALLOW],
    [LOAD, FIELD.firstArgument],
    ...SOCKET_FAMILIES.flatMap((family) => returnIf(JUMP_IF_EQUAL, family, ALLOW)),
    [RETURN, REFUSE],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, value, skipIfTrue = 0, skipIfFalse = 0], index) => {
    bytes.writeUInt16LE(code, index * 8);
    bytes.writeUInt8(skipIfTrue, index * 8 + 2);
    bytes.writeUInt8(skipIfFalse, index * 8 + 3);
    bytes.writeUInt32LE(value, index * 8 + 4);
  });
  return bytes;
}
