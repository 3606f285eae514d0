import wabt from "wabt";
import { expect, test, vi } from "vitest";
import { platform } from "#platform";
import { cpuQuota } from "../../src/platform/node/cores.ts";

const V1 = "/sys/fs/cgroup/cpu";

test.each([
  { name: "no control groups", files: {}, want: Infinity },
  { name: "v2 without a limit", groups: "0::/\n", files: { "/sys/fs/cgroup/cpu.max": "max 100000\n" }, want: Infinity },
  { name: "v2 in a container", groups: "0::/\n", files: { "/sys/fs/cgroup/cpu.max": "150000 100000\n" }, want: 1.5 },
  {
    name: "v2 with a tighter parent",
    groups: "0::/pod/app\n",
    files: { "/sys/fs/cgroup/pod/app/cpu.max": "400000 100000\n", "/sys/fs/cgroup/pod/cpu.max": "200000 100000\n" },
    want: 2,
  },
  {
    name: "v1 under the host's path",
    groups: "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n",
    files: { [`${V1}/cpu.cfs_quota_us`]: "300000\n", [`${V1}/cpu.cfs_period_us`]: "100000\n" },
    want: 3,
  },
  {
    name: "v1 without a limit",
    groups: "4:cpu:/\n",
    files: { [`${V1}/cpu.cfs_quota_us`]: "-1\n", [`${V1}/cpu.cfs_period_us`]: "100000\n" },
    want: Infinity,
  },
])("the CPU quota with $name", ({ groups = "", files, want }) => {
  expect(cpuQuota((path) => (path === "/proc/self/cgroup" ? groups : (files[path] ?? "")))).toBe(want);
});

async function start(body) {
  const text = `(module (import "env" "memory" (memory 1 1 shared)) (func (export "serve") (param i32 i32) ${body}))`;
  const module = new WebAssembly.Module((await wabt()).parseWat("", text, { threads: true }).toBinary({}).buffer);
  const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
  const onFailure = vi.fn();
  platform.startWorker({ module, memory, args: [4, 7] }, onFailure);
  return { words: new Int32Array(memory.buffer), onFailure };
}

test("a worker serves in the shared memory, and only one that traps is a failure", async () => {
  const good = await start("(i32.atomic.store (local.get 0) (local.get 1))");
  await vi.waitUntil(() => Atomics.load(good.words, 1) === 7, { timeout: 60_000 });
  const bad = await start("unreachable");
  await vi.waitUntil(() => bad.onFailure.mock.calls.length > 0, { timeout: 60_000 });
  expect(String(bad.onFailure.mock.calls)).toContain("unreachable");
  expect(good.onFailure).not.toHaveBeenCalled();
});
