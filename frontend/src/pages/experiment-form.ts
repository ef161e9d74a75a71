// Fills the settings from the chosen preset, and shows only those that apply.
import { element, pageConfig } from "../dom";

interface Config {
  starts: Record<string, Record<string, string | number | boolean | string[]>>;
  deciders: string[];
  hidden: Record<string, string[]>;
  protocols: Record<string, string>;
}
type Control = HTMLInputElement | HTMLSelectElement;

const { starts, deciders, hidden, protocols } = pageConfig<Config>();
const form = element<HTMLFormElement>("#plan");
const controls = (name: string) => form.querySelectorAll<Control>(`[name="${name}"]`);

function chosen(name: string): string {
  const control = element<HTMLInputElement>(`[name="${name}"]`, form);
  return control.type === "checkbox" ? String(Number(control.checked)) : control.value || String(starts[presetChosen()]?.[name]);
}

function fillFrom(preset: string): void {
  for (const [name, value] of Object.entries(starts[preset]!)) {
    for (const control of controls(name)) {
      if (control instanceof HTMLInputElement && control.type === "checkbox") {
        control.checked = Array.isArray(value) ? value.includes(control.value) : value === true;
      } else control.value = String(value);
    }
  }
}

function showThoseThatApply(): void {
  const unused = hidden[deciders.map(chosen).join("/")] ?? [];
  for (const box of form.querySelectorAll<HTMLElement>("[data-setting]")) {
    const name = box.dataset.setting!;
    const shown = name in protocols ? protocols[name] === chosen("protocol") : !unused.includes(name.replace("own_", ""));
    box.hidden = !shown;
    for (const control of controls(name)) {
      control.disabled = !shown;
      // What was hidden was not sent, so it comes back from the server empty.
      if (shown && control.value === "") control.value = String(starts[presetChosen()]?.[name] ?? "");
    }
  }
}

function presetChosen(): string {
  return form.querySelector<HTMLInputElement>("[name=preset]:checked")?.value ?? "";
}

form.addEventListener("change", ({ target }) => {
  if ((target as Control).name === "preset") fillFrom(presetChosen());
  showThoseThatApply();
});
window.addEventListener("pageshow", showThoseThatApply);

// A preset picked before this script arrived. After Back or a reload the browser restores the settings too.
const [visit] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
if (visit?.type === "navigate" && form.querySelector("[name=preset]:checked:not([checked])")) fillFrom(presetChosen());
