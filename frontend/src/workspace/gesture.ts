// One pointer's presses, from a mouse, a pen or a finger. Space, the middle button and two fingers are left to the map.
import Interaction from "ol/interaction/Interaction";
import type MapBrowserEvent from "ol/MapBrowserEvent";
import { isTyping } from "../dom";

export type MapPointerEvent = MapBrowserEvent<PointerEvent>;

export interface Drag {
  move(event: MapPointerEvent): void;
  /** Not called if the pointer never moved. */
  end(event: MapPointerEvent): void;
}

export interface GestureHandlers {
  /** Return a drag to keep the map from panning. */
  press?(event: MapPointerEvent): Drag | undefined;
  tap?(event: MapPointerEvent): void;
  hover?(event: MapPointerEvent): void;
  /** Remove any preview: the drag is over or given up, or the pointer has left. */
  clear?(): void;
}

let spaceHeld = false;
for (const type of ["keydown", "keyup"] as const) {
  document.addEventListener(type, (event) => {
    if (event.key !== " " || isTyping(event)) return;
    spaceHeld = type === "keydown";
    if (document.querySelector("#viewer:hover")) event.preventDefault();
  });
}
window.addEventListener("blur", () => (spaceHeld = false));

/** How near, in image pixels, this pointer must come to hit something. */
export function hitToleranceOf({ originalEvent, map }: MapPointerEvent): number {
  return (originalEvent.pointerType === "touch" ? 16 : 7) * map.getView().getResolution()!;
}

export class Gesture extends Interaction {
  private held?: { drag: Drag; by: PointerEvent; moved: boolean };

  constructor(
    viewport: HTMLElement,
    private readonly handlers: GestureHandlers,
  ) {
    super();
    viewport.addEventListener("pointerleave", () => this.getMap() && !this.held && handlers.clear?.());
  }

  abort(): void {
    this.held = undefined;
    this.handlers.clear?.();
  }

  override handleEvent(browserEvent: MapBrowserEvent): boolean {
    const event = browserEvent as MapPointerEvent;
    const { type, originalEvent: pointer } = event;
    if (!(pointer instanceof PointerEvent)) return true;
    if (this.held) return this.follow(event, this.held);
    if (type === "pointermove" && !event.dragging) this.handlers.hover?.(event);
    if (spaceHeld) return true;
    if (type === "click") this.handlers.tap?.(event);
    if (type === "pointerdown" && pointer.button === 0 && pointer.isPrimary) {
      const drag = this.handlers.press?.(event);
      this.held = drag && { drag, by: pointer, moved: false };
    }
    return !this.held;
  }

  private follow(event: MapPointerEvent, held: NonNullable<Gesture["held"]>): boolean {
    const { type, originalEvent: pointer } = event;
    if (pointer.pointerId !== held.by.pointerId) {
      // A second finger starts a pinch; beside a pen, it is the resting hand.
      if (held.by.pointerType !== "touch") return type === "pointerup";
      if (type === "pointerdown") this.abort();
    } else if (type === "pointerdrag") {
      held.moved = true;
      held.drag.move(event);
      return false;
    } else if (type === "pointerup") {
      this.abort();
      if (held.moved && pointer.type !== "pointercancel") held.drag.end(event);
    }
    return true;
  }
}
