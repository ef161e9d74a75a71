/** The server answered, and said no. A network failure is a TypeError instead. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly body: unknown,
  ) {
    super((body as { detail?: string } | null)?.detail ?? JSON.stringify(body));
  }
}

// Read from the cookie each time: signing in again in another tab renews it.
const csrfToken = () => /(?:^|; )csrftoken=([^;]*)/.exec(document.cookie)?.[1] ?? "";

/** Call the REST API. Only a JSON answer with a 2xx status counts; a redirect never does. */
export async function api<T>(method: string, url: string, body?: unknown, signal?: AbortSignal): Promise<T> {
  const binary = body instanceof Blob;
  const response = await fetch(url, {
    method,
    signal,
    redirect: "error",
    headers: { "X-CSRFToken": csrfToken(), "Content-Type": binary ? "application/octet-stream" : "application/json" },
    body: binary ? body : JSON.stringify(body),
  });
  if (!response.ok) throw new ApiError(response.status, await response.json().catch(() => response.statusText));
  return (await response.json()) as T;
}

/** Worth sending again unchanged: the network or the server failed, not the request. */
export const isTransient = (error: unknown) => !(error instanceof ApiError) || error.status >= 500 || [408, 429].includes(error.status);
