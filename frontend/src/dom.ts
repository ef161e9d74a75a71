/** An element that the page's template is known to hold. */
export function element<T extends Element = HTMLElement>(selector: string, root: ParentNode = document): T {
  const found = root.querySelector<T>(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return found;
}

/** A fresh copy of the one element inside a `<template>`. */
export function copyOf(selector: string, root: ParentNode = document): HTMLElement {
  return element<HTMLTemplateElement>(selector, root).content.firstElementChild!.cloneNode(true) as HTMLElement;
}

/** What the template passed through `json_script:"config"`. */
export function pageConfig<T>(): T {
  return JSON.parse(element("#config").textContent) as T;
}

/** Fill the {placeholders} of a text that the template has translated. */
export function fill(text: string, values: Record<string, string | number>): string {
  return text.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
}

/** Fill an element from the translated text in its `data-text`. */
export function showText(selector: string, values: Record<string, string | number>): void {
  const target = element(selector);
  target.textContent = fill(target.dataset.text!, values);
}

export const isTyping = ({ target }: KeyboardEvent): boolean =>
  (target as Element).matches("textarea, select, input:not([type=radio], [type=checkbox], [type=range])");

/** Let each element with `data-key` ("p", "Enter", "ctrl+z") be pressed by that key, unless it is hidden. */
export function bindKeys(): void {
  document.addEventListener("keydown", (event) => {
    const pressesFocused = event.key === "Enter" && (event.target as Element).matches("a, button, summary");
    // Some keyboards need AltGr, which Windows reports as Ctrl and Alt, for [ and ].
    const altGraph = event.getModifierState("AltGraph");
    if (isTyping(event) || pressesFocused || (event.altKey && !altGraph)) return;
    const control = (event.ctrlKey || event.metaKey) && !altGraph;
    const key = (control ? (event.shiftKey ? "ctrl+shift+" : "ctrl+") : "") + event.key;
    const scope = document.querySelector("dialog:modal") ?? document;
    const targets = scope.querySelectorAll<HTMLElement>(`[data-key~="${CSS.escape(key)}" i]`);
    const target = [...targets].find((one) => !one.closest("[hidden]"));
    if (target) {
      event.preventDefault();
      target.click();
    }
  });
}

/** Run `work` once after a burst of calls, such as one for each of a thousand changed regions. */
export function batched(work: () => void): () => void {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    queueMicrotask(() => {
      due = false;
      work();
    });
  };
}
