// Downloads a tokenizer's files, and keeps them in IndexedDB. Mirrored in web/page/src/tokenizer/store.rs.

type Files = (File | undefined)[];
type Progress = (bytes: number, total: number) => void;

const STORE = "tokenizers";
const LARGEST_FILE = 128 << 20;

/** Opens the database for one transaction, so that no tab holds up another. */
async function inStore<T>(mode: IDBTransactionMode, ask: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const database = await new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open("cpol");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onsuccess = () => {
      resolve(opening.result);
    };
    opening.onerror = reject;
  });
  const transaction = database.transaction(STORE, mode);
  const request = ask(transaction.objectStore(STORE));
  database.close();
  await new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = reject;
  });
  return request.result;
}

/** It fails with the hub's code for the error, or else with its status. */
async function fetchFile(address: string, signal: AbortSignal, progress?: Progress): Promise<File | undefined> {
  const response = await fetch(address, { signal, credentials: "omit", referrerPolicy: "no-referrer" });
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(response.headers.get("x-error-code") ?? String(response.status));
  const total = Number(response.headers.get("content-length"));
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, out) {
      bytes += piece.length;
      if (bytes > LARGEST_FILE) throw new Error("too large");
      progress?.(bytes, total);
      out.enqueue(piece);
    },
  });
  const blob = await new Response(response.body?.pipeThrough(counter)).blob();
  return new File([blob], address.slice(address.lastIndexOf("/") + 1));
}

let downloading: AbortController | undefined;

export const tokenizerStore = {
  list: (): Promise<unknown[]> => inStore("readonly", (store) => store.getAll()),
  async keep(name: string, files: Files): Promise<void> {
    // A copy, because a browser may keep only a reference to a file on the disk.
    const copies = await Promise.all(files.map(async (file) => file && new File([await file.arrayBuffer()], file.name)));
    await inStore("readwrite", (store) => store.put([name, copies], name));
  },
  forget: (name: string): Promise<undefined> => inStore("readwrite", (store) => store.delete(name)),
  /** The first is the large one. It gives nothing if it is cancelled. */
  async download([first = "", ...others]: string[], progress: Progress): Promise<Files | undefined> {
    tokenizerStore.cancel();
    const { signal } = (downloading = new AbortController());
    try {
      const main = await fetchFile(first, signal, progress);
      const files = [main, ...(await Promise.all(others.map((address) => fetchFile(address, signal))))];
      if (!files.some(Boolean)) throw new Error("404");
      return signal.aborted ? undefined : files;
    } catch (error) {
      if (signal.aborted) return undefined;
      throw error;
    }
  },
  cancel(): void {
    downloading?.abort();
  },
};
