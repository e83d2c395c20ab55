import { spawn } from "node:child_process";
import { once } from "node:events";

/** Runs a command on this terminal, and throws unless it succeeds. */
export async function run(command, ...parts) {
  const [status] = await once(spawn(command, parts, { stdio: "inherit" }), "exit");
  if (status !== 0) throw new Error(`${command} failed`);
}
