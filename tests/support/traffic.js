// A small trace in which routing matters, and a fleet that it keeps busy.
const turn = (session, at) => {
  const ids = [0, ...Array.from({ length: (3 + (session % 5)) * (at + 1) }, (_, id) => 100 * session + id + 1)];
  const timestamp = ((session * 104729) % 1_000_000) + at * (70_000 + 97 * session);
  return JSON.stringify({ timestamp, input_length: 512 * ids.length, output_length: 9, hash_ids: ids });
};

export const conversations = Array.from({ length: 400 }, (_, row) => turn(row >> 2, row & 3)).join("\n");

export const slowFleet = "apiVersion: cpol/v2\nkind: Replay\nserver: {blockSize: 512}\nfleet: {replicas: 4, prefillTokensPerSecond: 1500}\n";
