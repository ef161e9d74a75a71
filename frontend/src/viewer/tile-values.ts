import type { Point } from "./frame";

/** As `as_tiles` in classifier/api/heat.py writes it. */
export interface StoredTiles {
  colours: [lowest: number, highest: number];
  weak_below: number;
  grid: { x: number; y: number; size: number; rows: number; columns: number };
  runs: [row: number, column: number, contributions: number[]][];
}

export type Strength = "for" | "weak" | "against";

const AROUND = [-1, 0, 1];

/** The contribution of each tile of a slide. */
export class TileValues {
  readonly grid: StoredTiles["grid"];
  private readonly values: Float32Array;

  constructor(readonly stored: StoredTiles) {
    this.grid = stored.grid;
    this.values = new Float32Array(this.grid.rows * this.grid.columns).fill(NaN);
    for (const [row, column, run] of stored.runs) this.values.set(run, row * this.grid.columns + column);
  }

  /** NaN off tissue. */
  of(row: number, column: number): number {
    const { rows, columns } = this.grid;
    return row >= 0 && row < rows && column >= 0 && column < columns ? this.values[row * columns + column]! : NaN;
  }

  /** The row and column under a point of the image. */
  under([x, y]: Point): [number, number] {
    return [Math.floor((y! - this.grid.y) / this.grid.size), Math.floor((x! - this.grid.x) / this.grid.size)];
  }

  strength(value: number): Strength {
    return value <= 0 ? "against" : value < this.stored.weak_below ? "weak" : "for";
  }

  each(visit: (row: number, column: number, value: number) => void): void {
    for (const [row, first, run] of this.stored.runs) run.forEach((value, place) => visit(row, first + place, value));
  }

  /** The tiles that speak clearly for the class and have no higher neighbour, lowest first. */
  peaks(): [row: number, column: number, value: number][] {
    const found: [number, number, number][] = [];
    this.each((row, column, value) => {
      const isHigher = (down: number, right: number) => this.of(row + down, column + right) > this.of(row, column);
      if (this.strength(value) === "for" && !AROUND.some((down) => AROUND.some((right) => isHigher(down, right)))) {
        found.push([row, column, value]);
      }
    });
    return found.sort((one, other) => one[2] - other[2]);
  }
}
