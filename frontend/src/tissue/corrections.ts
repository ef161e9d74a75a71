import { ApiError, isTransient } from "../api";
import { pause } from "../waiting";
import type { Change, Stroke, TissueState } from "./state";

const RETRY_MS = 2000;
const CONFLICT = 409;

export type Status = "saved" | "saving" | "offline";
export type Send = (change: Change & { base_version: number }) => Promise<TissueState>;
type Step = Change | "undo" | "redo";

/** Sends corrections one after another. The server keeps every version, so Undo only names an earlier one. */
export class Corrections {
  status: Status = "saved";
  onChange?: () => void;
  /** The tissue was changed elsewhere, and `state` now holds that too. */
  onOvertaken?: (refused: boolean) => void;
  onRefused?: (reason: string) => void;
  private readonly waiting: Step[] = [];
  private readonly back: number[] = [];
  private readonly forward: number[] = [];

  constructor(
    public state: TissueState,
    private readonly send: Send,
  ) {}

  get canUndo(): boolean {
    return this.back.length > 0;
  }

  get canRedo(): boolean {
    return this.forward.length > 0;
  }

  get isSending(): boolean {
    return this.status === "saving";
  }

  get atRisk(): boolean {
    return this.status !== "saved";
  }

  get unsaved(): Stroke[] {
    return this.waiting.filter((step): step is Stroke => typeof step === "object" && "geometry" in step);
  }

  /** The promise of the step that starts the sending holds until nothing waits. */
  async make(step: Step): Promise<void> {
    if (this.waiting.push(step) > 1) return this.onChange?.();
    while (this.waiting.length) {
      this.show(this.status === "offline" ? "offline" : "saving");
      try {
        await this.take(this.waiting[0]!);
      } catch (error) {
        if (isTransient(error)) {
          this.show("offline");
          await pause(RETRY_MS);
          continue;
        }
        this.explain(error as ApiError);
      }
      this.waiting.shift();
      this.status = "saving";
    }
    this.show("saved");
  }

  private async take(step: Step): Promise<void> {
    const [from, to] = step === "undo" ? [this.back, this.forward] : [this.forward, this.back];
    if (typeof step === "string" && !from.length) return;
    const change: Change = typeof step === "string" ? { action: "restore", version: from.at(-1)! } : step;
    const before = this.state.version;
    this.state = await this.send({ ...change, base_version: before });
    if (typeof step === "string") from.pop();
    else this.forward.length = 0;
    if (this.state.version > before + 1) this.overtaken(false);
    to.push(this.state.version - 1);
  }

  private explain(error: ApiError): void {
    if (error.status !== CONFLICT) return this.onRefused?.(error.message);
    this.state = error.body as TissueState;
    this.overtaken(true);
  }

  /** Undo never reaches back across someone else's change, so it cannot wipe out their work. */
  private overtaken(refused: boolean): void {
    this.back.length = this.forward.length = 0;
    this.onOvertaken?.(refused);
  }

  private show(status: Status): void {
    this.status = status;
    this.onChange?.();
  }
}
