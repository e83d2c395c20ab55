let isReady = false;

export function markReady(): void {
  isReady = true;
}

export function requireReady(): void {
  if (!isReady) throw new Error("cpol: call `await init()` once before anything else.");
}
