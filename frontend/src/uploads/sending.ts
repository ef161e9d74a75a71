import { api, isTransient } from "../api";
import { pause } from "../waiting";
import type { Picked } from "./picking";

interface Upload {
  id: number;
  name: string;
  size: number;
  received: number;
}

interface Batch {
  id: number;
  uploads: Upload[];
  chunk_bytes: number;
}

export interface Choices {
  kind: string;
  site: number | null;
}

export interface UploadListener {
  progress(sent: number, total: number, resumed: boolean): void;
  connection(lost: boolean): void;
}

const PARALLEL = 4;
const RETRY_MS = 2000;

/** Send the files in chunks, waiting out a broken connection. Returns the batch's id. */
export async function sendBatch(url: string, choices: Choices, files: Picked, listener: UploadListener): Promise<number> {
  let refused = false;

  async function requestWithRetries<T>(method: string, target: string, body: unknown): Promise<T> {
    for (;;) {
      try {
        const answer = await api<T>(method, target, body);
        listener.connection(false);
        return answer;
      } catch (error) {
        if (refused || !isTransient(error)) throw error;
        listener.connection(true);
        await pause(RETRY_MS);
      }
    }
  }

  // The server knows an unfinished batch by these, and says how much of each file it has.
  const uploads = [...files].map(([name, { size, lastModified }]) => ({ name, size, modified: lastModified }));
  const batch = await requestWithRetries<Batch>("POST", url, { ...choices, uploads });
  const total = batch.uploads.reduce((sum, { size }) => sum + size, 0);
  let sent = batch.uploads.reduce((sum, { received }) => sum + received, 0);
  const resumed = sent > 0;
  listener.progress(sent, total, resumed);

  async function send({ id, name, size, received }: Upload): Promise<void> {
    while (received < size && !refused) {
      // Read first: a file that was moved or changed must not pass for a lost connection.
      const bytes = await files.get(name)!.slice(received, received + batch.chunk_bytes).arrayBuffer();
      const answer = await requestWithRetries<Upload>("PUT", `/api/uploads/${id}/chunks/${received}/`, new Blob([bytes]));
      sent += answer.received - received;
      received = answer.received;
      listener.progress(sent, total, resumed);
    }
  }

  const queue = batch.uploads.values();
  const sendQueued = async () => {
    for (const upload of queue) await send(upload);
  };
  try {
    await Promise.all(Array.from({ length: PARALLEL }, sendQueued));
  } catch (error) {
    refused = true;
    throw error;
  }
  return batch.id;
}
