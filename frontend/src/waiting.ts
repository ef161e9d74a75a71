const POLL_MS = 25;

export const pause = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Wait for a condition, and say whether it came to hold in time. */
export async function waitUntil(milliseconds: number, condition: () => boolean): Promise<boolean> {
  const deadline = Date.now() + milliseconds;
  while (!condition() && Date.now() < deadline) await pause(POLL_MS);
  return condition();
}
