import { batched, element, isTyping } from "../dom";
import type { Canvas, Workspace, Tool } from "./tools/tool";
import { guardUnfinished } from "./unfinished";

export function connectToolbar(workspace: Workspace, tools: Record<string, Tool>): void {
  const chosen = connectTools(workspace, tools, () => workspace.selection.set([]));
  if (workspace.canDraw) connectEditing(workspace, chosen);
}

/** Let the template's `data-tool` buttons choose among the tools. The first starts, and the result gives the chosen one. */
export function connectTools(canvas: Canvas, tools: Record<string, Tool>, onEscape?: () => void): () => Tool {
  const { map } = canvas.viewer;
  const viewer = map.getTargetElement()!;
  let current: Tool | undefined;

  function choose(name: string): void {
    current?.cancel?.();
    for (const interaction of current?.interactions ?? []) map.removeInteraction(interaction);
    current = tools[name]!;
    for (const interaction of current.interactions) map.addInteraction(interaction);
    current.start?.();
    for (const other of Object.keys(tools)) element(`[data-tool=${other}]`).ariaPressed = String(other === name);
    for (const part of document.querySelectorAll<HTMLElement>("[data-options], [data-hint]")) {
      part.hidden = !(part.dataset.options ?? part.dataset.hint!).split(" ").includes(name);
    }
    viewer.dataset.chosen = name;
    // Enter, Space and the arrows now belong to the image, not to the button.
    viewer.focus();
  }

  for (const name of Object.keys(tools)) element(`[data-tool=${name}]`).onclick = () => choose(name);
  document.addEventListener("keydown", (event) => {
    // After a size is typed, the next key is meant for a tool again.
    if (event.key === "Enter" && (event.target as Element).matches("[type=number]")) return viewer.focus();
    if (event.key !== "Escape" || document.querySelector("dialog:modal")) return;
    if (isTyping(event)) return viewer.focus();
    current?.cancel?.();
    onEscape?.();
  });
  choose(Object.keys(tools)[0]!);
  guardUnfinished(() => current!);
  return () => current!;
}

function connectEditing({ store, selection }: Workspace, tool: () => Tool): void {
  const [undo, redo] = [element("#undo"), element("#redo")];
  undo.onclick = () => tool().undo?.() || store.undo();
  redo.onclick = () => store.redo();
  const showSteps = batched(() => {
    undo.classList.toggle("unavailable", !store.canUndo);
    redo.classList.toggle("unavailable", !store.canRedo);
  });
  store.onChange(showSteps);
  showSteps();

  const removeSelected = () => store.edit(...selection.ids.map((id) => ({ ...store.get(id)!, deleted: true })));
  element("#remove").onclick = () => (tool().remove ? tool().remove!() : removeSelected());
  for (const label of document.getElementsByName("label")) label.onclick = () => tool().relabel?.();
}
