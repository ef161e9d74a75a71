import type { Region } from "./region";

type Listener = (region: Region) => void;

/** One image's regions as the user sees them. It knows nothing of drawing or of the network. */
export class RegionStore {
  private readonly regions = new Map<string, Region>();
  private readonly listeners: Listener[] = [];
  private readonly undone: Region[][] = [];
  private readonly done: Region[][] = [];

  /** `save` receives each edit, with the version that it was made from. */
  constructor(private readonly save: (region: Region) => void) {}

  get(id: string): Region | undefined {
    return this.regions.get(id);
  }

  get present(): Region[] {
    return [...this.regions.values()].filter((region) => !region.deleted);
  }

  get canUndo(): boolean {
    return this.done.length > 0;
  }

  get canRedo(): boolean {
    return this.undone.length > 0;
  }

  onChange(listener: Listener): void {
    this.listeners.push(listener);
  }

  /** The user changed or made these regions, in one gesture: one step to undo. */
  edit(...regions: Region[]): void {
    if (!regions.length) return;
    this.undone.length = 0;
    this.apply(regions, this.done);
  }

  undo(): void {
    if (this.canUndo) this.apply(this.done.pop()!, this.undone);
  }

  redo(): void {
    if (this.canRedo) this.apply(this.undone.pop()!, this.done);
  }

  /** Take a state that needs no saving: the server's, or a draft that is already on its way. */
  show(region: Region): void {
    this.regions.set(region.id, region);
    for (const listener of this.listeners) listener(region);
  }

  /** Take someone else's change. Undo never reaches back across it, so it cannot wipe out their work. */
  receive(region: Region): void {
    for (const steps of [this.done, this.undone]) {
      const others = steps.map((step) => step.filter(({ id }) => id !== region.id));
      steps.splice(0, steps.length, ...others.filter((step) => step.length));
    }
    this.show(region);
  }

  private apply(regions: Region[], inverses: Region[][]): void {
    inverses.push(regions.map((region) => this.regions.get(region.id) ?? { ...region, deleted: true }));
    for (const region of regions) {
      const version = this.regions.get(region.id)?.version ?? 0;
      this.show({ ...region, version: version + 1 });
      this.save({ ...region, version });
    }
  }
}
