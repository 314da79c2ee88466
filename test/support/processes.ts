import { execFileSync } from 'node:child_process';

function table() {
  const text = execFileSync('ps', ['-axww', '-o', 'pid=,ppid=,state=,command='], {
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  });
  return text
    .trim()
    .split('\n')
    .map((line) => /^\s*(\d+)\s+(\d+)\s+(\S+)\s*(.*)$/.exec(line))
    .flatMap((row) =>
      row && !row[3].startsWith('Z') ? [{ pid: Number(row[1]), parent: Number(row[2]), command: row[4] }] : [],
    );
}

export function descendantsOf(pid) {
  const all = table();
  const below = (parent) => all.filter((one) => one.parent === parent).flatMap((one) => [one, ...below(one.pid)]);
  return below(pid);
}

export function stillAlive(pids) {
  return table().filter((one) => pids.includes(one.pid));
}
